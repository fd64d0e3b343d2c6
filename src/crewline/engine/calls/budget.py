"""The budget stops new calls. It counts across restarts."""

from crewline.engine.asking import hold_run
from crewline.engine.context import Run
from crewline.model import keys
from crewline.model.decisions import ItemKind


def spent_budget(run: Run) -> float | None:
    """The budget, if it is spent."""
    budget = run.state.budgets[-1] if run.state.budgets else run.settings.limits.budget_usd
    return budget if budget is not None and round(run.state.spent_usd, 9) >= budget else None


def check_budget(run: Run) -> None:
    if (budget := spent_budget(run)) is not None:
        text = f"the budget of ${budget:.2f} is spent, so no new agent call starts."
        failure = "the budget was spent, and a person rejected a larger one"
        hold_run(run, keys.budget(run.state.budget_round), ItemKind.BUDGET, text, failure)
