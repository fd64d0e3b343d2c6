"""Moves Rust's inline tests from one version of a file to another."""

from crewline.proof.code.source import Edit, Source, span


def with_tests_of(path: str, old: str, new: str) -> str:
    """The old code with the new test modules. `old` itself, if they are the same."""
    before, after = Source.parsed(path, old), Source.parsed(path, new)
    if not (before and after):
        return old
    was, now = (
        [(span(mark)[0], span(item)[1]) for mark, item in each.test_modules()] for each in (before, after)
    )
    modules = [new[start:end] for start, end in now]
    if not modules or modules == [old[start:end] for start, end in was]:
        return old
    return "\n".join([before.edited(Edit(start, end, "") for start, end in was), *modules, ""])
