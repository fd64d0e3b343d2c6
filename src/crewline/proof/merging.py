"""The proof of an update: a branch, merged with a base that has moved.

Each side has been accepted as it is. So the rules about a change judge only what was done to git's own merge,
and the rules about tests hold the result to the tests of both sides.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from crewline.git import commits
from crewline.model.inventory import Inventory, missing, pooled, title_of
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.model.updating import Merged
from crewline.process.threads import blocking
from crewline.proof.added_lines import added_lines_are_clean
from crewline.proof.exit_code import green_is_real
from crewline.proof.gates import gates_pass
from crewline.proof.hidden import hidden_tests_pass
from crewline.proof.inventory import SOURCE, listed
from crewline.proof.leave import has_leave
from crewline.proof.looks.table import nothing_looks_amiss
from crewline.proof.old_tests import old_tests_pass
from crewline.proof.protected import stays_in_scope
from crewline.proof.subject import Rule, Runner, Subject
from crewline.proof.trees import Files

_MARKER = re.compile(rb"^(?:[<>|]{7,} .*|={7}\r?)$", re.MULTILINE)
_IMPORT = re.compile(r"(import|from|use|using|#include|require(_once)?)\b|(const|let|var) .*\brequire\(")
_TREE = "A tree for the proof"


@dataclass(frozen=True)
class Side:
    name: str
    commit: str
    runner: Runner
    """Its baseline is the gates on that commit."""


@dataclass(frozen=True)
class MergeRules:
    """For a subject whose candidate has git's merge as its base, and whose baseline is the new base's."""

    merged: Merged
    onto: Side
    branch: Side
    fork: Runner

    @property
    def all(self) -> tuple[Rule, ...]:
        return (
            self.no_marker_is_left,
            stays_in_scope,
            added_lines_are_clean,
            nothing_looks_amiss,
            gates_pass,
            green_is_real,
            self.tests_of_both_sides_pass,
            self.no_test_is_lost,
            self.hidden_tests_still_pass,
        )

    async def no_marker_is_left(self, subject: Subject) -> list[Objection]:
        """A side may have such lines of its own, as in a document about git."""

        def markers(commit: str, path: str) -> Counter[bytes]:
            return Counter(_MARKER.findall(subject.repo.read(commit, path) or b""))

        def is_unsettled(path: str) -> bool:
            accepted = markers(self.onto.commit, path) + markers(self.branch.commit, path)
            return bool(markers(subject.candidate.commit, path) - accepted)

        if paths := await blocking(lambda: [*filter(is_unsettled, self.merged.conflicting_paths)]):
            text = f"conflict markers are left in {some(paths, 20)}."
            return [Objection(source="the conflict-marker check", text=text)]
        return []

    async def tests_of_both_sides_pass(self, subject: Subject) -> list[Objection]:
        """The tests as git merged them. A file in conflict is run as each side has it."""
        found, firsts, tail = list[Objection](), list[str](), ""
        tried: list[Files] = []
        for side, other in (self.onto, self.branch), (self.branch, self.onto):
            own = await blocking(self._from_side, subject, side)
            if (put_back := await blocking(getattr, own.trees, "put_back")) in tried:
                continue
            tried.append(put_back)
            whose = f"as {side.name} has them" if self._conflicting_tests(own) else "as git merged them"
            objections = await old_tests_pass(own)
            for objection in objections:
                if await self._is_excused(objection, other, own):
                    subject.facts.append(
                        f"Tests {whose} can't pass with what {other.name} changed: {some(objection.about)}. "
                        "Their files keep every line that the other side left alone. Are they as strict?"
                    )
                else:
                    found.append(objection)
                    firsts.append(f"tests {whose} ({some(objection.about, 5)})")
                    tail = own.old_outcome.red[-1].tail if own.old_outcome else ""
            if own.old_outcome and not objections:
                subject.facts.append(f"The merged code also passes the tests {whose}.")
        if not found:
            return []
        # As one objection, so that it costs one round.
        text = (
            f"the merged code fails {' and '.join(firsts)}.\n"
            f"They were run without the edits to {some(sorted({path for each in tried for path in each}))}.\n"
            "Make the code pass them as they were. If the merge really changes what they call or expect, "
            f"keep the change and say why, and it will be decided on.\n{tail}"
        )
        about = sorted({name for each in found for name in each.about})
        return [found[-1].model_copy(update={"text": text.strip(), "about": about})]

    def _from_side(self, subject: Subject, side: Side) -> Subject:
        """The subject as a change to git's merge, with the files in conflict as this side has them."""
        repo, candidate = subject.repo, subject.candidate
        sources = dict.fromkeys(self.merged.conflicting_paths, side.commit)
        base = commits.commit(repo, commits.with_files(repo, candidate.base, sources), candidate.base, _TREE)
        change = {"base": base, "changed": repo.changed(base, candidate.commit)}
        return replace(subject, candidate=candidate.model_copy(update=change), runner=side.runner, facts=[])

    async def _is_excused(self, objection: Objection, other: Side, subject: Subject) -> bool:
        """Whether these are old tests of a file in conflict, which the other side had already changed.

        One such test can keep a whole file from loading, so all the other lines must have stayed too.
        """
        repo, paths = subject.repo, self._conflicting_tests(subject)
        if not paths or not await blocking(self._keeps_lines, other, subject):
            return False
        tree = await blocking(commits.with_files, repo, other.commit, dict.fromkeys(paths, self.merged.fork))
        commit = await blocking(commits.commit, repo, tree, other.commit, _TREE)
        outcome = await other.runner.gates("shared-tests", commit, subject.settings.test_gates)
        changed = missing(_inventory(other.runner, outcome).red, (await _baseline(other.runner)).red)
        return set(objection.about) <= {*changed, *(run.name for run in outcome.red)}

    def _keeps_lines(self, other: Side, subject: Subject) -> bool:
        """Whether the tests have all their lines, but for imports and those that the other side removed."""

        def lines(commit: str, path: str) -> Counter[str]:
            stripped = (line.strip() for line in subject.trees.text(path, commit).splitlines())
            return Counter(line for line in stripped if line and not _IMPORT.match(line))

        for path in subject.trees.put_back:
            due = lines(subject.candidate.base, path)
            if path in self.merged.conflicting_paths:
                due -= lines(self.merged.fork, path) - lines(other.commit, path)
            if due - lines(subject.candidate.commit, path):
                return False
        return True

    def _conflicting_tests(self, subject: Subject) -> list[str]:
        return [path for path in self.merged.conflicting_paths if path in subject.trees.put_back]

    async def no_test_is_lost(self, subject: Subject) -> list[Objection]:
        """A test is due if either side has it, unless the other side has dropped it."""
        if not (subject.settings.test_gates and subject.outcome):
            return []
        runners, now = (
            (self.onto.runner, self.branch.runner, self.fork),
            _inventory(subject.runner, subject.outcome),
        )
        onto, branch, fork = [Counter(_due(subject, await _baseline(each))) for each in runners]
        due = (onto + branch) - fork
        # Both sides may have added the same test. Only its name can tell.
        due = Counter({name: min(n, max(onto[name], branch[name])) if name else n for name, n in due.items()})
        lost = await blocking(_lost, subject, list(due.elements()), now)
        if lost:
            text = (
                f"tests of {self.onto.name} or of the branch no longer run or pass: {listed(lost)}.\n"
                "The merge must keep the tests of both. Bring them back, or say why they must go."
            )
            return [Objection(source=SOURCE, text=text, hold=Hold.TESTS, about=sorted(lost))]
        if due:
            sides = f"{onto.total()} on {self.onto.name}, {branch.total()} on the branch"
            subject.facts.append(f"Tests: {sides}, and {len(now.passed)} pass now.")
        return []

    async def hidden_tests_still_pass(self, subject: Subject) -> list[Objection]:
        return await hidden_tests_pass(replace(subject, runner=self.branch.runner, is_last=False))


def _due(subject: Subject, before: Inventory) -> list[str]:
    """A red test is mended, not made to vanish."""
    return before.passed + ([] if subject.settings.tolerate_base_failures else before.failed_once)


def _lost(subject: Subject, due: list[str], now: Inventory) -> list[str]:
    ran = now.passed + now.red  # the gates have passed, so any red test is a tolerated one
    if not all(due + ran):
        return [""] * (len(due) - len(ran)) if subject.candidate.changed else []
    # One side may have moved a file to which the other has added a test.
    gone, spare = [], Counter(map(title_of, missing(ran, due)))
    for name in missing(due, ran):
        spare[title_of(name)] -= 1
        if spare[title_of(name)] < 0 and not has_leave(subject.trees, name):
            gone.append(name)
    if subject.candidate.changed:
        return gone
    # With no edit at all, a test has fewer cases only because the other side has changed their table.
    titles = set(map(title_of, ran))
    return [name for name in gone if title_of(name) not in titles]


def _inventory(runner: Runner, outcome: GateOutcome) -> Inventory:
    return pooled(map(runner.inventory, outcome.runs))


async def _baseline(runner: Runner) -> Inventory:
    return _inventory(runner, await runner.baseline())
