"""Traces each acceptance criterion to the tests that the developer named for it.

A criterion is `proven` if one of its tests is part of the evidence, `checked` if all its tests pass, and
otherwise `untested`. This checks only how a test ended. Whether the test is about its criterion is for a
reviewer to judge. Go's test names contain no file, so a wrong path goes unnoticed there.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from crewline.git.repository import Repository
from crewline.model.criteria import Criterion, CriterionState
from crewline.model.inventory import SEPARATOR, Case, Ending, Inventory, steady, title_of
from crewline.model.packages import from_top, is_inside, package_of, without_package
from crewline.model.text import headline
from crewline.proof.names import is_of_another_package, names_a_file, starts_with

_FILE = re.compile(r"(?:\./)?([\w./-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|php|rb))(?:$|\s*(?:::|>|#)\s*)")
Exists = Callable[[str], bool]


def traced(
    criteria: Sequence[str],
    named: Mapping[str, list[str]],
    now: Inventory,
    failed_before: Sequence[str],
    exists: Exists = lambda _: False,
) -> list[Criterion]:
    """Give each criterion its state.

    `named` maps a criterion's number, from 1, to its tests. `exists` tells whether the work has a given file.
    """
    evidence, names = set(failed_before), {case.name for case in now.cases}
    # A name that contains a time or an address differs in each run.
    renamed = set(map(steady, evidence - names))
    evidence |= {name for name in names if steady(name) in renamed}
    return [
        _traced(text, named.get(str(n), []), now, evidence, exists)
        for n, text in enumerate(criteria, start=1)
    ]


def has_file(repo: Repository, commit: str, path: str) -> bool:
    return not path.startswith(("/", "..")) and repo.objects.entry(commit, path) is not None


def _traced(text: str, tests: list[str], now: Inventory, evidence: set[str], exists: Exists) -> Criterion:
    found = {test: _cases_named(test, now.cases, exists) for test in tests}
    problems = [problem for test, cases in found.items() if (problem := _problem(test, cases, now))]
    # A whole file counts only if none of its tests is skipped, since a skipped test may be the one that
    # matters.
    reliable = [
        cases for test, cases in found.items() if not (_FILE.fullmatch(test) and _problem(test, cases, now))
    ]
    if any(case.ending is Ending.PASSED and case.name in evidence for cases in reliable for case in cases):
        state = CriterionState.PROVEN
    else:
        state = CriterionState.CHECKED if tests and not problems else CriterionState.UNTESTED
    return Criterion(text=text, state=state, tests=tests, problem="; ".join(problems[:5]))


def _problem(test: str, cases: list[Case], now: Inventory) -> str | None:
    """Why this named test shows nothing, or None if it ran and passed."""
    if not cases:
        is_named = now.cases and all(case.name for case in now.cases)
        return f"no gate ran a test named {test}" if is_named else f"no gate says that {test} ran"
    for case in cases:
        if case.is_red:
            return f"{test} fails"
        if case.ending is Ending.SKIPPED:
            return f"{test} was skipped" + (f" ({headline(case.message)})" if case.message else "")
    return None


def _cases_named(test: str, cases: list[Case], exists: Exists) -> list[Case]:
    """Find the test cases that a developer's name for a test refers to.

    The name is `FILE::TEST`, the runner's own name for the test, or a whole file. A runner may give a module
    in place of the file, or only the title.
    """
    cases = [case for case in cases if case.name]
    if exact := [case for case in cases if case.name == test]:
        return exact
    if package := package_of(test):
        cases, test = [case for case in cases if package_of(case.name) == package], without_package(test)
    file = _FILE.match(test)
    if not file and (exact := [case for case in cases if without_package(case.name) == test]):
        return exact
    rest = test[file.end() :] if file else test
    if file:
        cases, in_file = _in_package_and_file(file[1], cases, exists)
        if not rest:
            return in_file
        cases = in_file or [case for case in cases if not names_a_file(case.name)]
    *suites, last = SEPARATOR.split(rest.replace("#", "::") if re.fullmatch(r"[\w.]+#\w+", rest) else rest)
    titles = {title_of(last), last.partition("/")[0]}  # Go writes a sub-test after a slash
    found = [case for case in cases if title_of(case.name) in titles]
    # Some runners join a test's title to its suites' with spaces, and so do some developers.
    found = found or [case for case in cases if " " in rest and _words(case.name).endswith(_words(rest))]
    in_suite = [case for case in found if all(suite in case.name for suite in suites)]
    has_parameters = re.search(r"[\[/]", last)
    with_parameters = [case for case in in_suite if has_parameters and case.name.endswith(last)]
    # A runner that names no files may name no suites either.
    return with_parameters or in_suite or [case for case in found if not names_a_file(case.name)]


def _in_package_and_file(file: str, cases: list[Case], exists: Exists) -> tuple[list[Case], list[Case]]:
    """The cases of the file's package, and the cases of the file itself.

    `file` may be relative to the top of the repository or to a package.
    """
    packages = {package_of(case.name) for case in cases}
    if not any(packages):
        return cases, [case for case in cases if starts_with(case.name, file)]
    paths = [path for each in {"", *packages} if exists(path := from_top(each, file))] or [file]
    in_package = [
        case
        for case in cases
        if any(
            is_inside(package_of(case.name), path) and not is_of_another_package(case.name, path, packages)
            for path in paths
        )
        or without_package(case.name).startswith("../")
    ]
    return in_package, [case for case in in_package if any(starts_with(case.name, path) for path in paths)]


def _words(name: str) -> str:
    return f" {SEPARATOR.sub(' ', name)}"
