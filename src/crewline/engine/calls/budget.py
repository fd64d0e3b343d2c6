"""A spent budget stops new agent calls. Spending is counted across restarts."""

from crewline.engine.asking import block_run
from crewline.engine.context import Run
from crewline.model import keys
from crewline.model.decisions import BudgetUnit, ItemKind, Shown


def is_budget_spent(run: Run) -> bool:
    return bool(_spent(run))


def check_budget(run: Run) -> None:
    if spent := _spent(run):
        text = f"the budget of {' and that of '.join(spent.values())} is spent, so no new agent call starts."
        failure = "the budget was spent, and a person chose not to raise it"
        key = keys.budget(run.state.budget_round)
        block_run(run, key, ItemKind.BUDGET, text, failure, Shown(budgets=[*spent]))


def _spent(run: Run) -> dict[BudgetUnit, str]:
    """A description of each budget that is spent, by its unit."""
    state, limits = run.state, run.settings.limits
    usd = limits.budget_usd if state.budget.usd is None else state.budget.usd
    tokens = limits.budget_tokens if state.budget.tokens is None else state.budget.tokens
    spent: dict[BudgetUnit, str] = {}
    if usd is not None and round(state.spent_usd, 9) >= usd:
        spent["usd"] = f"${usd:.2f}"
    if tokens is not None and state.spent_tokens >= tokens:
        spent["tokens"] = f"{tokens:,} tokens ({state.spent_tokens:,} are used)"
    return spent
