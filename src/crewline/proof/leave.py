"""Which tests a task was given leave to change, by `edits_tests`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from crewline.model.inventory import title_of
from crewline.proof.names import is_in, is_of_another_package, starts_with
from crewline.proof.trees import Trees


def has_leave(trees: Trees, name: str) -> bool:
    """A glob frees whole files, or after `::` single tests of them."""
    if not name:
        return False
    packages = [gate.dir for gate in trees.settings.test_gates if gate.dir]

    def own(paths: Iterable[str]) -> Iterable[str]:
        return (path for path in paths if not is_of_another_package(name, path, packages))

    for glob in trees.leave:
        file, _, test = glob.partition("::")
        if test and not fnmatchcase(title_of(name), title_of(test)):
            continue
        if any(is_in(name, path, trees.text(path)) for path in own(trees.files_at_base(file))):
            return True
    # A new file can't hold a test of the base, but it can fail to load among them.
    return any(starts_with(name, path) for path in own(trees.freed))
