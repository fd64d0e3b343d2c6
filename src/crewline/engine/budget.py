"""The budget stops new calls. It counts across restarts."""

from crewline.engine.run import Run
from crewline.engine.signals import Failed
from crewline.model.decisions import ItemKind


def spent_budget(run: Run) -> float | None:
    """The budget, if it is spent."""
    ledger = run.ledger
    budget = ledger.budgets[-1] if ledger.budgets else run.settings.limits.budget_usd
    return budget if budget is not None and round(ledger.spent, 9) >= budget else None


def within_budget(run: Run) -> None:
    if (budget := spent_budget(run)) is not None:
        text = f"the budget of ${budget:.2f} is spent, so no new agent call starts."
        # A new budget is a new item, so the only decision that this one can have is a rejection.
        run.ask(f"budget#{len(run.ledger.budgets)}", ItemKind.BUDGET, None, text)
        raise Failed("the budget was spent, and a person rejected a larger one")
