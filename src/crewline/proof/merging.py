"""The proof of an update: a branch, merged with a base that has moved.

Both sides were already accepted. So the rules about a change look only at the edits made on top of git's own
merge, and the rules about tests require the tests of both sides to pass.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from crewline.git import commits
from crewline.model.inventory import Inventory, missing, title_of
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.model.updating import Merged
from crewline.process.threads import blocking
from crewline.proof.added_lines import RESOLVE_CONFLICTS, added_lines_are_clean
from crewline.proof.edit_permission import may_edit_test
from crewline.proof.exit_code import green_is_real
from crewline.proof.gates import gates_pass
from crewline.proof.hidden import hidden_tests_pass
from crewline.proof.inventory import SOURCE, listed
from crewline.proof.looks.table import nothing_looks_amiss
from crewline.proof.lost_tests import required_tests
from crewline.proof.old_tests import old_tests_pass
from crewline.proof.protected import stays_in_scope
from crewline.proof.subject import Rule, Runner, Subject, all_tests
from crewline.proof.trees import COMMIT_MESSAGE, FileEntries

_MARKER = re.compile(rb"^(?:[<>|]{7,} .*|={7}\r?)$", re.MULTILINE)
_IMPORT = re.compile(r"(import|from|use|using|#include|require(_once)?)\b|(const|let|var) .*\brequire\(")


@dataclass(frozen=True)
class MergeSide:
    """One of the two commits that are merged."""

    name: str
    commit: str
    runner: Runner
    """A runner whose baseline is the gates on `commit`."""


@dataclass(frozen=True)
class MergeRules:
    """The rules for an update.

    The subject's candidate must have git's own merge as its base, and its runner the new base as its
    baseline.
    """

    merged: Merged
    onto: MergeSide
    branch: MergeSide
    fork: Runner
    """A runner whose baseline is the commit at which the two sides parted."""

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
        """Markers that a side already had, as in a document about git, are fine."""

        def markers(commit: str, path: str) -> Counter[bytes]:
            return Counter(_MARKER.findall(subject.repo.read(commit, path) or b""))

        def has_new_markers(path: str) -> bool:
            accepted = markers(self.onto.commit, path) + markers(self.branch.commit, path)
            return bool(markers(subject.candidate.commit, path) - accepted)

        if paths := await blocking(lambda: [*filter(has_new_markers, self.merged.conflicting_paths)]):
            text = f"conflict markers are left in {some(paths, 20)}.\n{RESOLVE_CONFLICTS}"
            return [Objection(source="the conflict-marker check", text=text)]
        return []

    async def tests_of_both_sides_pass(self, subject: Subject) -> list[Objection]:
        """Run the tests as git merged them. A test file in conflict is run once in each side's version."""
        found, summaries, tail = list[Objection](), list[str](), ""
        tried: list[FileEntries] = []
        for side, other in (self.onto, self.branch), (self.branch, self.onto):
            own = await blocking(self._seen_from, subject, side)
            base_versions = await blocking(getattr, own.trees, "base_versions")
            if base_versions in tried:
                continue
            tried.append(base_versions)
            version = f"as {side.name} has them" if self._conflicting_tests(own) else "as git merged them"
            objections = await old_tests_pass(own)
            for objection in objections:
                if await self._is_excused(objection, other, own):
                    subject.facts.append(
                        f"Tests {version} can't pass with what {other.name} changed: "
                        f"{some(objection.about)}. Their files keep every line that the other side "
                        "did not change. Check that they are as strict as before."
                    )
                else:
                    found.append(objection)
                    summaries.append(f"tests {version} ({some(objection.about, 5)})")
                    tail = own.old_outcome.red[-1].tail if own.old_outcome else ""
            if own.old_outcome and not objections:
                subject.facts.append(f"The merged code also passes the tests {version}.")
        if not found:
            return []
        # One objection for both sides, so that it costs only one round.
        text = (
            f"the merged code fails {' and '.join(summaries)}.\n"
            f"They were run without the edits to {some(sorted({path for each in tried for path in each}))}.\n"
            "Make the code pass them as they were. If the merge really changes what they call or expect, "
            f"keep the change and say why in your summary. It then needs a waiver.\n{tail}"
        )
        about = sorted({name for each in found for name in each.about})
        return [found[-1].model_copy(update={"text": text.strip(), "about": about})]

    def _seen_from(self, subject: Subject, side: MergeSide) -> Subject:
        """The subject as a change to git's merge, in which the conflicting files have this side's version."""
        repo, candidate = subject.repo, subject.candidate
        sources = dict.fromkeys(self.merged.conflicting_paths, side.commit)
        tree = commits.with_files(repo, candidate.base, sources)
        base = commits.commit(repo, tree, candidate.base, COMMIT_MESSAGE)
        change = {"base": base, "changed": repo.changed(base, candidate.commit)}
        return replace(subject, candidate=candidate.model_copy(update=change), runner=side.runner, facts=[])

    async def _is_excused(self, objection: Objection, other: MergeSide, subject: Subject) -> bool:
        """Whether the other side's change already broke these tests, and their file is in conflict.

        One such test can keep a whole file from loading, so the file's other lines must also have been kept.
        """
        repo, paths = subject.repo, self._conflicting_tests(subject)
        if not paths or not await blocking(self._keeps_lines, other, subject):
            return False
        tree = await blocking(commits.with_files, repo, other.commit, dict.fromkeys(paths, self.merged.fork))
        commit = await blocking(commits.commit, repo, tree, other.commit, COMMIT_MESSAGE)
        outcome = await other.runner.gates("shared-tests", commit, subject.settings.test_gates)
        changed = missing(all_tests(other.runner, outcome).red, (await _baseline_tests(other.runner)).red)
        return set(objection.about) <= {*changed, *(run.name for run in outcome.red)}

    def _keeps_lines(self, other: MergeSide, subject: Subject) -> bool:
        """Whether the test files keep all their lines, except imports and those the other side removed."""

        def lines(commit: str, path: str) -> Counter[str]:
            stripped = (line.strip() for line in subject.trees.text(path, commit).splitlines())
            return Counter(line for line in stripped if line and not _IMPORT.match(line))

        for path in subject.trees.base_versions:
            required = lines(subject.candidate.base, path)
            if path in self.merged.conflicting_paths:
                required -= lines(self.merged.fork, path) - lines(other.commit, path)
            if required - lines(subject.candidate.commit, path):
                return False
        return True

    def _conflicting_tests(self, subject: Subject) -> list[str]:
        return [path for path in self.merged.conflicting_paths if path in subject.trees.base_versions]

    async def no_test_is_lost(self, subject: Subject) -> list[Objection]:
        """A test of either side must still pass, unless the other side has removed it."""
        if not (subject.settings.test_gates and subject.outcome):
            return []
        runners = (self.onto.runner, self.branch.runner, self.fork)
        now = all_tests(subject.runner, subject.outcome)
        onto, branch, fork = [
            Counter(required_tests(subject, await _baseline_tests(each))) for each in runners
        ]
        required = (onto + branch) - fork
        # If both sides added a test of the same name, it is required only once.
        for name in filter(None, required):
            required[name] = min(required[name], max(onto[name], branch[name]))
        lost = await blocking(_lost, subject, list(required.elements()), now)
        if lost:
            text = (
                f"tests of {self.onto.name} or of the branch no longer run or pass: {listed(lost)}.\n"
                "The merge must keep the tests of both sides. "
                "Restore those tests, or say in your summary why they must be removed."
            )
            return [Objection(source=SOURCE, text=text, hold=Hold.TESTS, about=sorted(lost))]
        if required:
            sides = f"{onto.total()} on {self.onto.name}, {branch.total()} on the branch"
            subject.facts.append(f"Tests: {sides}, and {len(now.passed)} pass now.")
        return []

    async def hidden_tests_still_pass(self, subject: Subject) -> list[Objection]:
        return await hidden_tests_pass(replace(subject, runner=self.branch.runner, is_last=False))


def _lost(subject: Subject, required: list[str], now: Inventory) -> list[str]:
    """The required tests that did not run."""
    ran = now.passed + now.red  # the gates have passed, so any red test is a tolerated one
    if not all(required + ran):
        return [""] * (len(required) - len(ran)) if subject.candidate.changed else []
    # One side may have moved a file to which the other has added a test.
    gone, unmatched = [], Counter(map(title_of, missing(ran, required)))
    for name in missing(required, ran):
        unmatched[title_of(name)] -= 1
        if unmatched[title_of(name)] < 0 and not may_edit_test(subject.trees, name):
            gone.append(name)
    if subject.candidate.changed:
        return gone
    # Nobody edited git's merge, so a test can have fewer cases only because one side changed its parameters.
    titles = set(map(title_of, ran))
    return [name for name in gone if title_of(name) not in titles]


async def _baseline_tests(runner: Runner) -> Inventory:
    return all_tests(runner, await runner.baseline())
