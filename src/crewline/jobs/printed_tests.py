"""An inventory from what a test runner printed, for gates that write no report."""

import re
from collections.abc import Iterator, Mapping

from crewline.model.inventory import Case, Ending, Inventory, ending_of_failure

PASSED, SKIPPED, FAILED, BROKEN = Ending
_MOST = 500_000
_PYTEST_PASSES = re.compile(r"^PASSED \S.*\n|^=+ PASSES =+\n(?:(?!=+ ).*\n)*", re.MULTILINE)


def asking_for_names(env: Mapping[str, str], has_go: bool) -> dict[str, str]:
    """These reach a runner even behind `make` or a script."""
    wanted = {"PYTEST_ADDOPTS": "-rpfE"} | ({"GOFLAGS": "-v"} if has_go else {})
    return {name: f"{env.get(name, '')} {flag}".strip() for name, flag in wanted.items()}


def without_passes(log: str) -> str:
    """The end of a log is what an agent is shown, and it should hold the failures."""
    return _PYTEST_PASSES.sub("", log)


def read_printed(log: str) -> Inventory | None:
    """None if no known runner got as far as its summary."""
    cases = [case for runner in _RUNNERS for case in runner(log)]
    return Inventory(cases=cases) if cases else None


def _find(pattern: str, log: str) -> list[tuple[str, ...]]:
    return [match.groups("") for match in re.finditer(pattern, log, re.MULTILINE)]


def _total(words: str, text: str) -> int:
    return sum(int(count) for (count,) in _find(rf"(\d+) (?:{words})\b", text))


def _filled(named: list[Case], totals: Mapping[Ending, int]) -> Iterator[Case]:
    """The runner's own totals decide, since a test may print anything."""
    for ending, total in totals.items():
        known = [
            case for case in named if (case.ending is BROKEN and ending is FAILED) or case.ending is ending
        ]
        yield from known[: max(total, 0)]
        yield from [Case(name="", ending=ending)] * min(total - len(known), _MOST)


def _pytest(log: str) -> Iterator[Case]:
    summaries = _find(r"^=* ?((?:\d+ [a-z ]+,? )+)in [\d.]+s\b", log)
    named = [Case(name=name, ending=PASSED) for (name,) in _find(r"^PASSED (\S.*)$", log)]
    for word, name, cause in _find(r"^(FAILED|ERROR) (\S+?\.\w+(?:::.+?)?)(?: - (.*))?$", log):
        named.append(Case(name=name, ending=ending_of_failure(cause) if word == "FAILED" else BROKEN))
    text = " ".join(line for (line,) in summaries)
    # Under -qq there is no summary line.
    if not summaries and "short test summary info" in log:
        yield from named
    totals = {PASSED: _total("passed", text), FAILED: _total("failed|errors?", text)}
    yield from _filled(named, totals | {SKIPPED: _total("skipped|xfailed", text)})


def _unittest(log: str) -> Iterator[Case]:
    summaries = _find(r"^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(.*)", log)
    counts = [(word, int(n)) for _, rest in summaries for word, n in _find(r"(\w[\w ]*)=(\d+)", rest)]
    skipped = sum(n for word, n in counts if word in ("skipped", "expected failures"))
    red = sum(n for _, n in counts) - skipped
    # A docstring's first line comes between the name and the verdict.
    lines = _find(r"^\w+ \(([\w.]+)\)(?:\n.*?)? \.\.\. (ok|skipped|expected failure)", log)
    named = [Case(name=name, ending=PASSED if word == "ok" else SKIPPED) for name, word in lines]
    for word, name in _find(r"^(FAIL|ERROR): \w+ \(([\w.]+)\)", log):
        named.append(Case(name=name, ending=FAILED if word == "FAIL" else BROKEN))
    ran = sum(int(count) for count, _ in summaries)
    # Names are all or nothing, since a test's own output can push its verdict to another line.
    if len(lines) != ran - red:
        named = named[len(lines) :]
    yield from _filled(named, {PASSED: ran - red - skipped, FAILED: red, SKIPPED: skipped})


def _go(log: str) -> Iterator[Case]:
    endings = {"PASS": PASSED, "SKIP": SKIPPED, "FAIL": FAILED}
    for word, name in _find(r"^\s*--- (PASS|SKIP|FAIL): (\S+) \([\d.]+s\)$", log):
        test, _, case = name.partition("/")
        yield Case(name=f"{test}[{case}]" if case else test, ending=endings[word])
    for (package,) in _find(r"^FAIL\t(\S+) \[(?:build|setup) failed\]$", log):
        yield Case(name=package, ending=BROKEN)


def _cargo(log: str) -> Iterator[Case]:
    endings = {"ok": PASSED, "ignored": SKIPPED, "FAILED": FAILED}
    text = " ".join(line for (line,) in _find(r"^test result: (.*)", log))
    lines = _find(r"^test (.+?) \.\.\. (ok|ignored|FAILED)\b", log)
    named = [Case(name=name, ending=endings[word]) for name, word in lines]
    words = {PASSED: "passed", FAILED: "failed", SKIPPED: "ignored"}
    yield from _filled(named, {ending: _total(word, text) for ending, word in words.items()})


def _jest_and_vitest(log: str) -> Iterator[Case]:
    text = " ".join(line for (line,) in _find(r"^\s*Tests:? +(\d+ (?:passed|failed|skipped|todo).*)", log))
    failures = _find(r"^(?:  ● (?!Console|Test suite failed)| FAIL  (?=\S+ > ))(.+)", log)
    named = [Case(name=name, ending=FAILED) for (name,) in dict.fromkeys(failures)]
    words = {PASSED: "passed", FAILED: "failed", SKIPPED: "skipped|todo"}
    yield from _filled(named, {ending: _total(word, text) for ending, word in words.items()})
    if text and re.search(r"● Test suite failed to run|Failed Suites \d", log):
        yield Case(name="a test file that could not be loaded", ending=BROKEN)


def _node(log: str) -> Iterator[Case]:
    # Suites have lines of their own, so the totals only show that the run came to its end.
    if not re.search(r"^[#ℹ] pass \d+$", log, re.MULTILINE):  # noqa: RUF001
        return
    for word, name, skip in _find(r"^\s*(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$", log):
        is_file = re.search(r"\.[cm]?[jt]s$", name)
        yield Case(
            name=name, ending=SKIPPED if skip else PASSED if word == "ok" else BROKEN if is_file else FAILED
        )
    for mark, name, skip in _find(r"^\s*([✔✖﹣]) (.*?) \([\d.]+ms\)( # .*)?$", log):
        yield Case(name=name, ending=SKIPPED if skip else PASSED if mark == "✔" else FAILED)


def _mocha(log: str) -> Iterator[Case]:
    text = " ".join(line for (line,) in _find(r"^  (\d+ (?:passing|failing|pending))\b", log))
    words = {PASSED: "passing", FAILED: "failing", SKIPPED: "pending"}
    yield from _filled([], {ending: _total(word, text) for ending, word in words.items()})


def _phpunit_and_maven(log: str) -> Iterator[Case]:
    # Maven's lines for single classes go on with their time.
    summary = r"^(?:OK \(|Tests: (?=\d+, Assertions)|\[\w+\] Tests run: (?!.*Time elapsed))(\d+)(.*)"
    for ran, rest in _find(summary, log):
        counts = {word: int(count) for word, count in _find(r"(\w+): (\d+)", rest)}
        red = counts.get("Failures", 0) + counts.get("Errors", 0)
        skipped = counts.get("Skipped", 0) + counts.get("Incomplete", 0)
        yield from _filled([], {PASSED: int(ran) - red - skipped, FAILED: red, SKIPPED: skipped})


_RUNNERS = (_pytest, _unittest, _go, _cargo, _jest_and_vitest, _node, _mocha, _phpunit_and_maven)
