"""Moves Rust's inline tests from one version of a file to another."""

from crewline.proof.code.source import Edit, ParsedFile, span


def with_tests_of(path: str, old: str, new: str) -> str:
    """The old code with the new version's test modules. Gives `old` itself if those modules are the same."""
    before, after = ParsedFile.parse(path, old), ParsedFile.parse(path, new)
    if not (before and after):
        return old
    old_spans, new_spans = (
        [(span(mark)[0], span(item)[1]) for mark, item in each.test_modules()] for each in (before, after)
    )
    modules = [new[start:end] for start, end in new_spans]
    if not modules or modules == [old[start:end] for start, end in old_spans]:
        return old
    return "\n".join([before.edited(Edit(start, end, "") for start, end in old_spans), *modules, ""])
