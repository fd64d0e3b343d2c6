"""Tells which tests a task has permission to change, by its `edits_tests`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from crewline.model.inventory import title_of
from crewline.proof.names import is_in, is_of_another_package, starts_with
from crewline.proof.trees import Trees


def may_edit_test(trees: Trees, name: str) -> bool:
    """Whether `edits_tests` covers this test.

    An entry is a glob of files, or `GLOB::TEST` for single tests.
    """
    if not name:
        return False
    packages = [gate.dir for gate in trees.settings.test_gates if gate.dir]

    def in_same_package(paths: Iterable[str]) -> Iterable[str]:
        return (path for path in paths if not is_of_another_package(name, path, packages))

    for glob in trees.edits_tests:
        file, _, test = glob.partition("::")
        if test and not fnmatchcase(title_of(name), title_of(test)):
            continue
        if any(is_in(name, path, trees.text(path)) for path in in_same_package(trees.files_at_base(file))):
            return True
    # A new file contains no test of the base, but a runner reports it by name if it fails to load.
    return any(starts_with(name, path) for path in in_same_package(trees.editable_changes))
