"""The scripted person. A decision depends on the seed, the item's key, and the earlier rejections there."""

import asyncio
import contextlib
from collections import Counter

import pytest

from crewline.model.decisions import Choice, Decision
from crewline.model.errors import BadInput
from crewline.model.events import Asked, DriveStopped
from crewline.runs.amend import amend, spec_of
from crewline.runs.decide import decide
from crewline.runs.drive import set_budget
from generated.cases import dice, pick
from generated.log import HAND, LANDING, STAMP, START, Amendment, At, Call, Verdict
from generated.world import token

_CHOICES = {
    "approve": Choice.APPROVE,
    "edit": Choice.EDIT,
    "answer": Choice.ANSWER,
    "reject": Choice.REJECT,
    "refuse": Choice.REJECT,
}
_MOST_REJECTIONS = _MOST_AMENDMENTS = 2


class Person:
    def __init__(self, case, repository, machine, view):
        self._case, self._repository, self._machine, self._log = case, repository, machine, machine.log
        self._project, self._view = repository.project, view
        self._asked = {}
        """The key and the step of each item, by its id."""
        self._rejections = Counter()
        self._put_off = set()
        self._amendments = 0

    def before(self, events):
        """The driver is about to write these. Some items are decided soon after, or just as it leaves."""
        for event in events:
            if isinstance(event, Asked):
                self._asked[event.item.id] = self._log.steady(event.key), self._at(event.item)
                if self._when_to_decide(event.item) == "soon":
                    delay = self._machine.chance.uniform(0, 0.15)
                    asyncio.get_running_loop().call_later(delay, self._decide_live, [event.item])
            elif isinstance(event, DriveStopped) and event.state == "waiting":
                self._decide_live([item for item in self._waiting() if self._when_to_decide(item) == "last"])

    def shown(self):
        shown = {self._key(item): (item.kind.value, self._asked[item.id][1]) for item in self._waiting()}
        taken = [item for item in self._view.waiting if item.kind == "taken"]
        return shown | {item.id: ("taken", At(item.task, HAND)) for item in taken}

    def attend(self):
        """The run waits. The person amends the spec, or settles some or all of the items."""
        items = sorted(self._waiting(), key=self._key)
        if any(map(self._prompts_amendment, items)) and self._amend():
            return
        new = {self._key(item) for item in items[1:]} - self._put_off
        later = {key for key in new if dice(self._case.seed, key, "later").random() < 0.25}
        self._put_off |= later
        for item in items:
            if self._key(item) not in later:
                self._decide(item, is_live=False)

    def after_a_kill(self):
        if dice(self._case.seed, "kill", len(self._log.entries)).random() < 0.1:
            with contextlib.suppress(BadInput):  # a landing that the kill cut off must be recorded first
                self._amend()

    def _amend(self):
        self._view.refresh()
        try:
            spec = spec_of(self._view)
        except BadInput:
            return False
        assert self._write(amend, spec, _reworded(spec.text))
        self._amendments += 1
        self._log.add(Amendment(self._amendments))
        return True

    def _write(self, command, *arguments):
        with self._machine.as_a_person():
            return command(self._project, self._view, *arguments)

    def _waiting(self):
        self._view.refresh()
        return [item for item in self._view.waiting if item.kind != "taken"]

    def _key(self, item):
        return self._asked[item.id][0]

    def _at(self, item):
        word = "Approval" if item.kind == "approval" else "Command"
        if at := At.named(word, item.text, item.task):
            return at
        if item.kind != "approval":
            return At(item.task, "")
        return At(item.task, START if item.text.startswith("Start") else LANDING)

    def _when_to_decide(self, item):
        if not self._case.is_live or self._prompts_amendment(item):
            return None
        return pick(dice(self._case.seed, self._key(item), "haste"), soon=6, last=1, later=3)

    def _prompts_amendment(self, item):
        chance = dice(self._case.seed, self._key(item), self._amendments)
        has_spec = self._case.steps["s1"].kind == "spec"
        odds = 0.45 if item.kind == "budget" else 0.12
        return has_spec and self._amendments < _MOST_AMENDMENTS and chance.random() < odds

    def _decide_live(self, items):
        for item in items:
            if not self._machine.is_dead and item in self._waiting():
                self._decide(item, is_live=True)

    def _choice(self, item):
        key, at = self._asked[item.id]
        chance = dice(self._case.seed, key)
        refuse = 3 if self._case.steering else 1  # it leaves something to retry
        if item.kind == "budget":
            return pick(chance, **{"raise": 12, "refuse": refuse})
        if item.kind != "approval":
            return pick(chance, answer=16, reject=3, refuse=refuse)
        rejects = self._rejections[at] < _MOST_REJECTIONS
        edits = item.editable is not None
        return pick(chance, approve=14, reject=6 * rejects, refuse=refuse, edit=6 * edits)

    def _decide(self, item, is_live):
        (key, at), choice = self._asked[item.id], self._choice(item)
        note = token("note", key)
        if choice == "reject" and item.no_author:
            with pytest.raises(BadInput):
                self._write(decide, item.id, Decision(choice=Choice.REJECT, text=note))
            choice = "approve"
        if choice == "raise":
            spent = sum(call.ended is not None for call in self._log.of(Call))
            self._write(set_budget, spent + dice(self._case.seed, key).randint(3, 20))
        else:
            text = _reworded(item.editable) if choice == "edit" else note * (choice in ("answer", "reject"))
            self._write(decide, item.id, Decision(choice=_CHOICES[choice], text=text))
        self._rejections[at] += choice == "reject"
        files = self._repository.files(item.commit) if item.commit else {}
        self._log.add(Verdict(key, item.kind.value, at, choice, note, files, is_live))


def _reworded(text):
    """A spec or a plan in the person's own words, which need nobody's approval."""
    if "# Spec" in text:
        return STAMP.sub("", text).replace("# Spec", "# Spec!")
    return text.replace("Wording", "My Wording", 1)
