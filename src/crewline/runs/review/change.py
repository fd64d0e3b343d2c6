"""A run's or a task's change as a list of files. No file is read until it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from crewline.git.diffs import FileChange, file_changes
from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.frozen import Frozen
from crewline.model.globs import matches
from crewline.proof.layout import is_test_file
from crewline.proof.protected import is_protected
from crewline.runs.changes import change_of
from crewline.runs.project import Project, frozen_json
from crewline.runs.review.coverage import Measurement, measurement_of
from crewline.runs.review.rounds import Remark, remarks_of

FIRST, CODE, TESTS, OTHER = GROUPS = ("Objected to", "Code", "Tests", "Generated files and task lists")
# Only the name counts. A mark in the file, or in .gitattributes, would let an agent hide its own work.
_GENERATED = (
    *("*.lock", "package-lock.json", "pnpm-lock.yaml", "npm-shrinkwrap.json", "go.sum"),
    *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*_pb2.py"),
)


@dataclass(frozen=True)
class ChangedFile:
    number: int
    """The file's position in git's order. Links use it, since a path may contain any bytes."""
    change: FileChange
    group: str
    is_test: bool
    is_generated: bool
    is_protected: bool
    remarks: list[Remark]

    @property
    def is_edited_test(self) -> bool:
        """Whether this is an existing test file that lost or changed lines."""
        return self.is_test and self.change.old is not None and self.change.removed != 0

    @property
    def size(self) -> int:
        return (self.change.added or 0) + (self.change.removed or 0)


@dataclass(frozen=True)
class ReviewedChange:
    repo: Repository
    view: RunView
    task: str | None
    base: str
    commit: str
    first: Sequence[str] = ()
    """The files to show first, as paths or as test ids that start with a path."""

    @classmethod
    def of(
        cls, project: Project, view: RunView, name: str | None, first: Sequence[str] = ()
    ) -> "ReviewedChange":
        """The change of a task or a waiting item, by its id. With None, the whole run's."""
        base, commit = (project.repo.objects.id_of(each) or each for each in change_of(project, view, name))
        task = view.items[name].task if name in view.items else name
        return cls(project.repo, view, task, base, commit, first)

    @cached_property
    def remarks(self) -> list[Remark]:
        return remarks_of(self.view, self.task)

    @cached_property
    def measurement(self) -> Measurement | None:
        return measurement_of(self.repo, self.view, self.task, self.commit)

    @cached_property
    def files(self) -> list[ChangedFile]:
        """The changed files, sorted by group. In each group, those that deserve a look come first."""
        view = self.view
        frozen = Frozen.model_validate_json(frozen_json(view))
        settings, task_files = frozen.crew.settings, frozen.task_files
        first = {each.partition("::")[0] for each in self.first}
        in_diff = {self.task, None, *(id_ for id_, task in view.tasks.items() if task.has_landed)}
        remarks = [each for each in self.remarks if each.task in in_diff]
        files, changes = [], file_changes(self.repo, self.base, self.commit)
        # A test's id need not name its file. Then any existing test may be the one in question.
        is_vague = bool(first - {side.path for each in changes for side in (each.old, each.new) if side})
        for number, change in enumerate(changes):
            paths = {side.path for side in (change.old, change.new) if side}
            is_test = any(is_test_file(path, settings) for path in paths)
            is_generated = matches(_GENERATED, change.path)
            is_list = change.path in task_files
            protected = not is_list and any(is_protected(path, settings.protect) for path in paths)
            if paths & first or (is_vague and is_test and change.old):
                group = FIRST
            elif is_generated or is_list:
                group = OTHER
            else:
                group = TESTS if is_test else CODE
            own = [each for each in remarks if each.path in paths]
            files.append(ChangedFile(number, change, group, is_test, is_generated, protected, own))
        return sorted(files, key=_rank)


def _rank(file: ChangedFile) -> tuple[int, bool]:
    stands_out = file.is_protected or file.is_edited_test or any(each.is_open for each in file.remarks)
    return GROUPS.index(file.group), not stands_out
