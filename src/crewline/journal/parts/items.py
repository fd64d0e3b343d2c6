"""What a run has asked people, and what they decided."""

from crewline.model import events, keys
from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.steering import Action, Add, Give, Retry, Update


class Items:
    def __init__(self) -> None:
        self.items: dict[str, Item] = {}
        self.asked: dict[str, Item] = {}
        """The same items, by key."""
        self.decided: dict[str, events.Decided] = {}
        self.overruled: set[str] = set()
        """Rejected items that no longer fail the run, since a person has retried it."""
        self.rejections_taken_as_yes: set[str] = set()
        """Rejected items that the first release treated as approved. Its stored runs must replay that way."""
        self._rejected: set[str] = set()
        self._heeds_rejections = True
        self.budget = events.BudgetSet()
        """The budget that people have set in place of the one in the settings."""
        self.budget_round = 0
        """Rises each time a person lets the run spend again, so that a spent budget is a new item."""

    def _fold_items(self, event: events.Event) -> None:
        match event:
            case events.Asked():
                self.items[event.item.id] = self.asked[event.key] = event.item
                if event.item.kind is ItemKind.BUDGET:  # a new budget may have been set just before
                    self._settle_old_budgets()
            case events.Decided():
                self.decided[event.item] = event
                if event.decision.choice is Choice.REJECT and event.decision.text:
                    self._rejected.add(event.item)
            case events.DriveStarted():
                self._heeds_rejections = event.heeds_rejections
            case events.JobStarted() if not self._heeds_rejections:
                self.rejections_taken_as_yes |= {
                    id_ for id_ in self._rejected if self.items[id_].task == event.task
                }
            case events.BudgetSet():
                self.budget = self.budget.model_copy(update=event.model_dump(exclude_none=True))
                self._renew_budget()
            case events.Amended():
                # The steps that asked will run again. The budget is still spent, so its item stays.
                of_steps = [item for key, item in self.asked.items() if not keys.is_of_update(key)]
                outdated = [item for item in of_steps if item.kind is not ItemKind.BUDGET]
                self._settle(outdated, Decision(choice=Choice.EXPIRE, by="an amendment"))
            case events.CrewChanged():
                self._renew_budget()
            case events.Steered():
                self._overrule(event.action)

    def _overrule(self, action: Action) -> None:
        """A command that continues the run sets aside the rejections that stopped it."""
        if isinstance(action, Retry) and action.of_run:
            rejected = (id_ for id_, each in self.decided.items() if each.decision.choice is Choice.REJECT)
            self.overruled.update(rejected)
        budget = self.asked.get(keys.budget(self.budget_round))
        if isinstance(action, Retry | Add | Give | Update) and budget and budget.id in self.decided:
            self._renew_budget()  # a person had refused to raise it

    def _renew_budget(self) -> None:
        self.budget_round += 1
        self._settle_old_budgets()

    def _settle_old_budgets(self) -> None:
        present = keys.budget(self.budget_round)
        old = [item for key, item in self.asked.items() if item.kind is ItemKind.BUDGET and key != present]
        self._settle(old, Decision(choice=Choice.RETRY))

    def _settle(self, items: list[Item], decision: Decision) -> None:
        for item in items:
            self.decided.setdefault(item.id, events.Decided(item=item.id, decision=decision))
