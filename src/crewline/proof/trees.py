"""Splits a change into code, tests and harness, and builds the two crossed trees.

One has the old tests on the new code, and the other has the new tests on the old code.
"""

import os
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from crewline.git import commits
from crewline.git.patches import EditedLine
from crewline.git.repository import Repository, TreeChange
from crewline.model.globs import matches
from crewline.model.packages import from_top, up_to_top
from crewline.model.proof import Candidate
from crewline.model.settings import Gate, Settings
from crewline.model.text import typed
from crewline.proof import layout, manifests
from crewline.proof.code.inline import with_tests_of
from crewline.proof.scripts import Reach, loaded_by, reach
from crewline.proof.tracked_files import FilesFromFolder, TrackedFiles

LARGEST_FILE = 5_000_000
COMMIT_MESSAGE = "A tree for the proof"
_PICKS_TESTS = re.compile(r"::|\s(-k|-t|-run|--filter|--test-name-pattern)\b")
_RUNNER_SETTINGS = re.compile(
    r"(jest|vitest)\.config\.\w+|phpunit\.xml.*|\.mocharc.*|(tests?/)?conftest\.py"
    r"|pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|package\.json"
)
_DEFINITIONS = ("def {}(", "func {}(", "fn {}(", "function {}(", "void {}(", "('{}',", '("{}",')
# The flags override what a user's settings would add to each line.
_GREP = ("grep", "-I", "--no-color", "--no-line-number", "--no-column", "--full-name")
FileEntries = dict[str, tuple[str, str] | None]
"""The mode and blob of some files, by path. None means that the file is absent."""


def import_pattern(name: str) -> str:
    """A pattern for `git grep -E` that matches a line which imports `name`."""
    escaped = re.sub(r"[.\[\\()*+?{|^$]", r"\\\g<0>", name)
    return f"(import|from|require).*[^[:alnum:]_]{escaped}([^[:alnum:]_]|$)"


@dataclass
class Trees:
    """One candidate's change, sorted into its parts. Its methods run git, so call them in a thread."""

    repo: Repository
    settings: Settings
    candidate: Candidate
    gates: list[Gate]
    edits_tests: list[str]
    """Globs of the tests that may change."""
    _texts: dict[tuple[str, str], str] = field(default_factory=dict)
    _matching: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def changes(self) -> list[TreeChange]:
        counted = set(self.candidate.changed)
        found = self.repo.changes(self.candidate.base, self.candidate.commit)
        return [change for change in found if change.path in counted]

    def is_huge(self, entry: tuple[str, str] | None) -> bool:
        return entry is not None and self.repo.objects.size(entry[1]) > LARGEST_FILE

    @cached_property
    def edited_lines(self) -> list[EditedLine]:
        huge = [each.path for each in self.changes if self.is_huge(each.new)]
        return list(self.repo.edited_lines(self.candidate.base, self.candidate.work, without=huge))

    def added_to(self, paths: Collection[str]) -> str:
        """The text that the change adds to these files."""
        return "\n".join(line.text for line in self.edited_lines if line.is_added and line.path in paths)

    @cached_property
    def _tracked(self) -> TrackedFiles:
        return TrackedFiles(self.repo, self.candidate.base)

    def text(self, path: str, commit: str | None = None) -> str:
        """A file's text at the base, or at `commit`. Empty if the file does not exist there."""
        key = (commit or self.candidate.base, path)
        if key not in self._texts:
            self._texts[key] = os.fsdecode(self.repo.read(*key) or b"").removeprefix("\ufeff")
        return self._texts[key]

    def new_text(self, path: str) -> str:
        """A file's text after the change."""
        return self.text(path, self.candidate.commit)

    def files_at_base(self, glob: str) -> list[str]:
        if glob not in self._matching:
            self._matching[glob] = sorted(path for path in self._tracked if matches([glob], path))
        return self._matching[glob]

    @cached_property
    def test_modules(self) -> list[str]:
        """The base's files that a runner would collect."""
        return sorted(filter(layout.is_test_module, self._tracked))

    def still_defined(self, titles: set[str]) -> set[str]:
        """The test titles that are defined at least as often after the change as before it."""
        needles = {
            form.format(title): title for title in titles if "\n" not in title for form in _DEFINITIONS
        }
        if not needles:
            return set()

        def count(commit: str) -> Counter[str]:
            wanted = os.fsencode("\n".join(needles))
            found = self.repo.git.text(*_GREP, "-hoF", "-f", "-", commit, stdin=wanted, ok=(0, 1))
            return Counter(needles.get(line, "") for line in found.splitlines())

        before, after = count(self.candidate.base), count(self.candidate.commit)
        return {title for title in titles if 0 < before[title] <= after[title]}

    @cached_property
    def reaches(self) -> dict[str, Reach]:
        """The scripts and settings that each gate uses, by the gate's name."""
        return {gate.name: self._reach(gate) for gate in self.gates}

    def _reach(self, gate: Gate) -> Reach:
        within = FilesFromFolder(self._tracked, gate.dir)
        found = reach(typed(gate.run), within, lambda path: self.text(from_top(gate.dir, path)))
        files = {from_top(gate.dir, path) for path in found.files}
        for folder in up_to_top(gate.dir) if gate.is_test else []:
            files |= self._loaded_in(folder, gate.dir)
        return Reach(files, found.scripts)

    def _loaded_in(self, folder: str, start: str | None) -> set[str]:
        """What the runner's settings in this folder load, for a runner that starts in `start`."""
        base = self.candidate.base
        names = FilesFromFolder(self._tracked, folder) if folder else self.repo.objects.names(base)
        near = filter(_RUNNER_SETTINGS.fullmatch, [*names, "test/conftest.py", "tests/conftest.py"])
        return {
            from_top(each, file)
            for name in near
            if (path := from_top(folder, name)) in self._tracked
            for each in {folder, start or ""}
            for file in loaded_by(name, self.text(path), FilesFromFolder(self._tracked, each))
        }

    @cached_property
    def tests(self) -> list[TreeChange]:
        """The changes to test files."""
        named = [change for change in self.changes if layout.is_test_file(change.path, self.settings)]
        return [change for change in named if not self._is_product(change)]

    def _is_product(self, change: TreeChange) -> bool:
        """Whether a file named like a test, such as `test_mode.py`, has no test and is imported by code."""
        commit = self.candidate.base if change.old else self.candidate.commit
        if not layout.may_be_product(change.path, self.text(change.path, commit), self.settings):
            return False
        imported = import_pattern(PurePosixPath(change.path).stem)
        found = self.repo.git.text(*_GREP, "-lzE", imported, commit, "--", "*.py", "*[jt]s", ok=(0, 1))
        users = (entry.partition(":")[2] for entry in found.split("\0") if entry)
        return any(not layout.is_test_or_harness(path, self.settings) for path in users)

    def may_edit_file(self, path: str) -> bool:
        """Whether `edits_tests` covers the whole file, and not only single tests in it."""
        return matches([glob for glob in self.edits_tests if "::" not in glob], path)

    @cached_property
    def editable_changes(self) -> set[str]:
        """The changed files that `edits_tests` covers."""
        return {change.path for change in self.changes if self.may_edit_file(change.path)}

    @cached_property
    def harness(self) -> FileEntries:
        """The harness files that the change alters, each with the version that undoes the alteration."""
        reached = {file for each in self.reaches.values() for file in each.files}
        scripts = {name for each in self.reaches.values() for name in each.scripts}
        files: FileEntries = {}
        for change in self.changes:
            path, name = change.path, PurePosixPath(change.path).name
            is_make = path in reached and re.search(r"[mM]akefile$|\.mk$", name)
            if change.new and (manifests.is_manifest(name) or (is_make and change.old)):
                old, new = self.text(path), self.new_text(path)
                if is_make:
                    text = manifests.makefile(old, new)
                else:
                    text = manifests.restored(name, old, new, scripts)
                if text != new:
                    files[path] = (change.new[0], commits.blob(self.repo, os.fsencode(text)))
            elif path in reached or self._is_harness_by_name(change):
                files[path] = change.old
        return files

    def _is_harness_by_name(self, change: TreeChange) -> bool:
        paths = layout.spellings(change.path, self.settings)
        shadows_runner = not change.old and any(map(layout.shadows_runner, paths))
        return shadows_runner or layout.is_harness_file(change.path, self.settings)

    @cached_property
    def base_versions(self) -> FileEntries:
        """The files to replace in the candidate, to get the new code with the base's tests and harness."""
        files: FileEntries = {}
        for change in self.tests:
            if change.old or not (self.editable_changes and self._is_helper(change.path)):
                files[change.path] = change.old
            # A new Rust test module is emptied and not removed, since the code declares it.
            if not change.old and re.search(r"(^|/)src/.*\.rs$", change.path):
                files[change.path] = ("100644", commits.blob(self.repo, b""))
        return {
            path: entry for path, entry in (self.harness | files).items() if path not in self.editable_changes
        }

    def _is_helper(self, path: str) -> bool:
        """Whether a new test file only serves other tests.

        Such a file stays, since editable tests may need it.
        """
        if path.endswith("_test.go"):
            return not re.search(r"^func (Test|init\()", self.new_text(path), re.MULTILINE)
        is_loaded_implicitly = path.endswith("__init__.py") or "__mocks__/" in path
        return not (layout.is_test_module(path) or is_loaded_implicitly)

    def gates_to_repeat(self) -> list[Gate]:
        """The gates to run with the old tests: the test gates, and any gate whose script was changed."""
        if not self.base_versions:
            return []
        has_tests = any(layout.is_test_file(path, self.settings) for path in self._tracked)
        alters = any(path in self._tracked or path in self.harness for path in self.base_versions)
        return [
            gate for gate in self.gates if (gate.is_test and (has_tests or alters)) or self._is_altered(gate)
        ]

    def _is_altered(self, gate: Gate) -> bool:
        """Whether the change alters a file or a manifest's script that this gate uses."""
        command, reached = typed(gate.run), self.reaches[gate.name]
        words = (word.removeprefix("./") for word in re.findall(r"[\w./-]+", command))
        named = {from_top(gate.dir, word) for word in words} & self.base_versions.keys()
        # A gate that picks its tests, or names a new file, can't run without the new tests.
        if _PICKS_TESTS.search(command) or any(path not in self._tracked for path in named):
            return False
        in_manifest = reached.scripts and any(path.endswith(".json") for path in self.harness)
        return bool(named or in_manifest or reached.files & self.base_versions.keys())

    def old_tests_on_new_code(self) -> str:
        """Make a commit with the new code and the base's tests and harness."""
        return self.commit_with(self.candidate.tree, self.base_versions)

    def new_tests_on_old_code(self) -> str:
        """Make a commit with the old code and the new tests.

        It has the new harness, for new fixtures and markers.
        """
        files: FileEntries = {change.path: change.new for change in self.tests}
        files |= {change.path: change.new for change in self.changes if change.path in self.harness}
        return self.commit_with(self.candidate.base, files | self.inline_tests)

    @cached_property
    def inline_tests(self) -> FileEntries:
        """The Rust files whose inline tests change: the old code, with the new tests."""
        files: FileEntries = {}
        for change in self.changes:
            if change.new and change.path.endswith(".rs") and change not in self.tests:
                old, new = self.text(change.path), self.new_text(change.path)
                if (text := with_tests_of(change.path, old, new)) != old:
                    files |= self.with_text(change.path, text)
        return files

    def with_text(self, path: str, text: str) -> FileEntries:
        """An entry that gives other text to a file which the change adds or edits."""
        entry = next(change.new for change in self.changes if change.path == path and change.new)
        return {path: (entry[0], commits.blob(self.repo, os.fsencode(text)))}

    def commit_with(self, start: str, files: FileEntries) -> str:
        tree = commits.edited(self.repo, start, files)
        return commits.commit(self.repo, tree, self.candidate.base, COMMIT_MESSAGE)
