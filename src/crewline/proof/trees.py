"""Splits a change into code and tests, and builds the two trees that cross them."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from crewline.git import commits
from crewline.git.objects import FOLDER
from crewline.git.patches import EditedLine
from crewline.git.repository import Change, Repository
from crewline.model.globs import matches
from crewline.model.packages import from_top, is_inside, up_to_top
from crewline.model.proof import Candidate
from crewline.model.settings import Gate, Settings
from crewline.model.text import typed
from crewline.proof import layout, manifests
from crewline.proof.code.inline import with_tests_of
from crewline.proof.scripts import Reach, loaded_by, reach

LARGEST_FILE = 5_000_000
_PICKS_TESTS = re.compile(r"::|\s(-k|-t|-run|--filter|--test-name-pattern)\b")
_RUNNER_SETTINGS = re.compile(
    r"(jest|vitest)\.config\.\w+|phpunit\.xml.*|\.mocharc.*|(tests?/)?conftest\.py"
    r"|pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|package\.json"
)
_DEFINITIONS = ("def {}(", "func {}(", "fn {}(", "function {}(", "void {}(", "('{}',", '("{}",')
# The flags override what a user's settings would add to each line.
_GREP = ("grep", "-I", "--no-color", "--no-line-number", "--no-column", "--full-name")
Files = dict[str, tuple[str, str] | None]


@dataclass
class _Tracked(Collection[str]):
    """A commit's files. Most changes need only a few looked up, and listing a large tree is slow."""

    repo: Repository
    commit: str

    @cached_property
    def _all(self) -> list[str]:
        return [entry.path for entry in self.repo.entries(self.commit)]

    def __contains__(self, path: object) -> bool:
        entry = self.repo.objects.entry(self.commit, str(path))
        return entry is not None and entry.mode != FOLDER and str(PurePosixPath(entry.path)) == path

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


@dataclass
class _Within(Collection[str]):
    """The same files, as they are named in one folder."""

    tracked: _Tracked
    folder: str | None

    def __contains__(self, path: object) -> bool:
        whole = from_top(self.folder, str(path))
        return not whole.startswith("../") and whole in self.tracked

    def __iter__(self) -> Iterator[str]:
        return (path.removeprefix(f"{self.folder}/") for path in self.tracked if is_inside(self.folder, path))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass
class Trees:
    """Its methods run git, so they belong in a thread."""

    repo: Repository
    settings: Settings
    candidate: Candidate
    gates: list[Gate]
    leave: list[str]
    """Globs of the tests that may change."""
    _texts: dict[tuple[str, str], str] = field(default_factory=dict)
    _matching: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def changes(self) -> list[Change]:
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
        return "\n".join(line.text for line in self.edited_lines if line.is_added and line.path in paths)

    @cached_property
    def _tracked(self) -> _Tracked:
        return _Tracked(self.repo, self.candidate.base)

    def text(self, path: str, commit: str | None = None) -> str:
        """At the base, unless another commit is given."""
        key = (commit or self.candidate.base, path)
        if key not in self._texts:
            self._texts[key] = os.fsdecode(self.repo.read(*key) or b"").removeprefix("\ufeff")
        return self._texts[key]

    def files_at_base(self, glob: str) -> list[str]:
        if glob not in self._matching:
            self._matching[glob] = sorted(path for path in self._tracked if matches([glob], path))
        return self._matching[glob]

    @cached_property
    def test_modules(self) -> list[str]:
        """At the base."""
        return sorted(filter(layout.is_test_module, self._tracked))

    def still_defined(self, titles: set[str]) -> set[str]:
        """The tests that are written down as often after the change as before it."""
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
        """By the gate's name."""
        return {gate.name: self._reach(gate) for gate in self.gates}

    def _reach(self, gate: Gate) -> Reach:
        within = _Within(self._tracked, gate.dir)
        found = reach(typed(gate.run), within, lambda path: self.text(from_top(gate.dir, path)))
        files = {from_top(gate.dir, path) for path in found.files}
        for folder in up_to_top(gate.dir) if gate.is_test else []:
            files |= self._loaded_in(folder, gate.dir)
        return Reach(files, found.scripts)

    def _loaded_in(self, folder: str, start: str | None) -> set[str]:
        """What the runner's settings in this folder load, for a runner that starts in `start`."""
        names = _Within(self._tracked, folder) if folder else self.repo.objects.names(self.candidate.base)
        near = filter(_RUNNER_SETTINGS.fullmatch, [*names, "test/conftest.py", "tests/conftest.py"])
        return {
            from_top(each, file)
            for name in near
            if (path := from_top(folder, name)) in self._tracked
            for each in {folder, start or ""}
            for file in loaded_by(name, self.text(path), _Within(self._tracked, each))
        }

    @cached_property
    def tests(self) -> list[Change]:
        named = [change for change in self.changes if layout.is_test_file(change.path, self.settings)]
        return [change for change in named if not self._is_product(change)]

    def _is_product(self, change: Change) -> bool:
        """As `test_mode.py` is, if it holds no test and the code imports it."""
        commit = self.candidate.base if change.old else self.candidate.commit
        if not layout.may_be_product(change.path, self.text(change.path, commit), self.settings):
            return False
        imported = f"(import|from|require).*[^[:alnum:]_]{PurePosixPath(change.path).stem}([^[:alnum:]_]|$)"
        found = self.repo.git.text(*_GREP, "-lzE", imported, commit, "--", "*.py", "*[jt]s", ok=(0, 1))
        users = (entry.partition(":")[2] for entry in found.split("\0") if entry)
        return any(
            not (layout.is_test_file(path, self.settings) or layout.is_harness_file(path, self.settings))
            for path in users
        )

    def has_leave(self, path: str) -> bool:
        return matches([glob for glob in self.leave if "::" not in glob], path)

    @cached_property
    def freed(self) -> set[str]:
        """The changed files that have leave."""
        return {change.path for change in self.changes if self.has_leave(change.path)}

    @cached_property
    def harness(self) -> Files:
        """The base's version of what the change does to the way in which gates run."""
        reached = {file for each in self.reaches.values() for file in each.files}
        scripts = {name for each in self.reaches.values() for name in each.scripts}
        files: Files = {}
        for change in self.changes:
            path, name = change.path, PurePosixPath(change.path).name
            is_make = path in reached and re.search(r"[mM]akefile$|\.mk$", name)
            if change.new and (manifests.is_manifest(name) or (is_make and change.old)):
                old, new = self.text(path), self.text(path, self.candidate.commit)
                text = (
                    manifests.makefile(old, new) if is_make else manifests.restored(name, old, new, scripts)
                )
                if text != new:
                    files[path] = (change.new[0], commits.blob(self.repo, os.fsencode(text)))
            elif (
                path in reached
                or layout.is_harness_file(path, self.settings)
                or (not change.old and any(map(layout.shadows_runner, layout.spellings(path, self.settings))))
            ):
                files[path] = change.old
        return files

    @cached_property
    def put_back(self) -> Files:
        """What turns the candidate into its code under the base's tests and harness."""
        files: Files = {}
        for change in self.tests:
            if change.old or not (self.freed and self._is_helper(change.path)):
                files[change.path] = change.old
            if not change.old and re.search(r"(^|/)src/.*\.rs$", change.path):  # the code declares the module
                files[change.path] = ("100644", commits.blob(self.repo, b""))
        return {path: entry for path, entry in (self.harness | files).items() if path not in self.freed}

    def _is_helper(self, path: str) -> bool:
        """A new one may be needed by the tests that have leave."""
        if path.endswith("_test.go"):
            return not re.search(r"^func (Test|init\()", self.text(path, self.candidate.commit), re.MULTILINE)
        is_loaded_unasked = path.endswith("__init__.py") or "__mocks__/" in path
        return not (layout.is_test_module(path) or is_loaded_unasked)

    def gates_to_repeat(self) -> list[Gate]:
        """The test gates, and any other whose own script the change alters."""
        if not self.put_back:
            return []
        has_tests = any(layout.is_test_file(path, self.settings) for path in self._tracked)
        alters = any(path in self._tracked or path in self.harness for path in self.put_back)
        return [
            gate for gate in self.gates if (gate.is_test and (has_tests or alters)) or self._is_altered(gate)
        ]

    def _is_altered(self, gate: Gate) -> bool:
        command, reached = typed(gate.run), self.reaches[gate.name]
        words = (word.removeprefix("./") for word in re.findall(r"[\w./-]+", command))
        named = {from_top(gate.dir, word) for word in words} & self.put_back.keys()
        # A gate that picks its tests, or names a new file, can't run without the new tests.
        if _PICKS_TESTS.search(command) or any(path not in self._tracked for path in named):
            return False
        in_manifest = reached.scripts and any(path.endswith(".json") for path in self.harness)
        return bool(named or in_manifest or reached.files & self.put_back.keys())

    def old_tests_on_new_code(self) -> str:
        return self.commit_with(self.candidate.tree, self.put_back)

    def new_tests_on_old_code(self) -> str:
        """The harness comes along, since new tests may need a new fixture or marker."""
        files: Files = {change.path: change.new for change in self.tests}
        files |= {change.path: change.new for change in self.changes if change.path in self.harness}
        return self.commit_with(self.candidate.base, files | self.inline_tests)

    @cached_property
    def inline_tests(self) -> Files:
        """The Rust files whose inline tests change: the old code, with the new tests."""
        files: Files = {}
        for change in self.changes:
            if change.new and change.path.endswith(".rs") and change not in self.tests:
                old, new = self.text(change.path), self.text(change.path, self.candidate.commit)
                if (text := with_tests_of(change.path, old, new)) != old:
                    files |= self.with_text(change.path, text)
        return files

    def with_text(self, path: str, text: str) -> Files:
        """For a file that the change leaves."""
        entry = next(change.new for change in self.changes if change.path == path and change.new)
        return {path: (entry[0], commits.blob(self.repo, os.fsencode(text)))}

    def commit_with(self, start: str, files: Files) -> str:
        tree = commits.edited(self.repo, start, files)
        return commits.commit(self.repo, tree, self.candidate.base, "A tree for the proof")
