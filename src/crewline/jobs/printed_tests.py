"""Reads an inventory from a test runner's output, for gates that write no JUnit report."""

import re
from collections.abc import Iterator, Mapping

from crewline.jobs.selection import with_flags
from crewline.model.inventory import Case, Ending, Inventory, Trouble, ending_of_failure

PASSED, SKIPPED, FAILED, BROKEN = Ending
_MOST_NAMELESS = 500_000
_RUST_CRASH = (
    r"panicked at .*\s((?:called `|index out of|attempt to |not (?:yet )?implemented|internal error"
    r"|range \w+ index|byte index).*)"
)
_PYTEST_PASSES = re.compile(r"^(?:PASSED|SKIPPED|XFAIL) \S.*\n|^=+ PASSES =+\n(?:(?!=+ ).*\n)*", re.MULTILINE)


def asking_for_names(env: Mapping[str, str], has_go: bool) -> dict[str, str]:
    """Variables that make pytest and Go print each test's name, even when `make` or a script starts them."""
    # Without the second flag, one file that can't be loaded keeps pytest from running any other.
    flags = {"PYTEST_ADDOPTS": "-rpfEsx --continue-on-collection-errors"}
    if has_go:
        flags["GOFLAGS"] = "-v"
    return with_flags(env, flags)


def without_passes(log: str) -> str:
    """The log without pytest's list of passed tests.

    An agent sees its end, which should show the failures.
    """
    return _PYTEST_PASSES.sub("", log)


def read_printed(log: str) -> Inventory | None:
    """The tests in a log. None if no known runner got as far as its summary."""
    cases = [case for runner in _RUNNERS for case in runner(log)]
    return Inventory(cases=cases) if cases else None


def _find(pattern: str, log: str) -> list[tuple[str, ...]]:
    return [match.groups("") for match in re.finditer(pattern, log, re.MULTILINE)]


def _sections(heading: str, log: str) -> dict[str, str]:
    """The text under each heading, by the heading's one group."""
    parts = re.split(heading, log, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _first(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text, re.MULTILINE)) else ""


def _total(words: str, text: str) -> int:
    return sum(int(count) for (count,) in _find(rf"(\d+) (?:{words})\b", text))


def _padded_to_totals(named: list[Case], totals: Mapping[Ending, int]) -> Iterator[Case]:
    """The named cases, cut down or padded with nameless ones to match the runner's totals.

    The totals decide, since a test can print lines that look like results.
    """
    for ending, total in totals.items():
        known = [
            case for case in named if (case.ending is BROKEN and ending is FAILED) or case.ending is ending
        ]
        yield from known[: max(total, 0)]
        yield from [Case(name="", ending=ending)] * min(total - len(known), _MOST_NAMELESS)


def _pytest(log: str) -> Iterator[Case]:
    summaries = _find(r"^=* ?((?:\d+ [a-z ]+,? )+)in [\d.]+s\b", log)
    named = [Case(name=name, ending=PASSED) for (name,) in _find(r"^PASSED (\S.*)$", log)]
    reports = _sections(r"^_+ (?:ERROR at \w+ of )?([^_\s].*?) _+$", log)
    for word, name, cause in _find(r"^(FAILED|ERROR) (\S+?\.\w+(?:::.+?)?)(?: - (.*))?$", log):
        # The summary cuts a cause to the terminal's width.
        errors = _find(r"((?:^E .*\n)+)", reports.get(name.partition("::")[2].replace("::", "."), ""))
        cause = re.sub(r"(?m)^E +", "", errors[-1][0]) if errors else cause
        named.append(Case.red(name, ending_of_failure(cause[:500]) if word == "FAILED" else BROKEN, cause))
    for count, reason in _find(r"^SKIPPED \[(\d{1,5})\] \S+?:(?:\d+:)? (.*)", log):
        named += [Case(name="", ending=SKIPPED, message=reason)] * int(count)
    for name, reason in _find(r"^XFAIL (\S+?\.\w+::.+?)(?: - (.*))?$", log):
        named.append(Case(name=name, ending=SKIPPED, message=f"expected to fail {reason}"))
    text = " ".join(line for (line,) in summaries)
    # Under -qq there is no summary line.
    if not summaries and "short test summary info" in log:
        yield from named
    totals = {PASSED: _total("passed", text), FAILED: _total("failed|errors?", text)}
    yield from _padded_to_totals(named, totals | {SKIPPED: _total("skipped|xfailed", text)})


def _unittest(log: str) -> Iterator[Case]:
    summaries = _find(r"^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(.*)", log)
    if not summaries:
        return
    counts = " ".join(f"{n} {word}" for _, rest in summaries for word, n in _find(r"(\w[\w ]*)=(\d+)", rest))
    skipped = _total("skipped|expected failures", counts)
    # A test is listed again for each sub-test. Before Python 3.11, the brackets hold only its class.
    red: dict[str, Case] = {}
    for heading, report in _sections(r"^((?:FAIL|ERROR|UNEXPECTED SUCCESS): \w+ \([\w.]+)\)", log).items():
        [(word, test, place)] = _find(r"(.+): (\w+) \((.+)", heading)
        name = _dotted(test, place)
        after_last_frame = report.rpartition('\n  File "')[2].partition("\n")[2]
        message = _first(r"^(\w.*)", after_last_frame)
        is_error = word == "ERROR"
        red[name] = Case.red(
            name, BROKEN if is_error else FAILED, message, None if is_error else Trouble.ASSERTION
        )
    reds = _total("failures|errors|unexpected successes", counts)
    reds = min(reds, len(red)) if red else reds
    fixtures = sum(bool(re.search(r"\.(setUp|tearDown)(Class|Module)$", name)) for name in red)
    passed = sum(int(count) for count, _ in summaries) - skipped - reds + fixtures
    # A docstring's first line, and whatever the test prints, come between the name and the verdict.
    lines = _find(r"^(\w+) \(([\w.]+)\)(?:\n.*?)? \.\.\. (skipped.*|expected failure)?", log)
    named = list(red.values())
    for test, place, skip in lines:
        if (name := _dotted(test, place)) not in red:
            reason = skip.removeprefix("skipped").strip(" '\"")
            named.append(Case(name=name, ending=SKIPPED if skip else PASSED, message=reason))
    yield from _padded_to_totals(named, {PASSED: passed, FAILED: reds, SKIPPED: skipped})


def _dotted(test: str, place: str) -> str:
    return place if place.endswith(f".{test}") else f"{place}.{test}"


def _go(log: str) -> Iterator[Case]:
    endings = {"PASS": PASSED, "SKIP": SKIPPED}
    output = _sections(r"^=== RUN +(\S+)$", log)
    # Not anchored at the start of a line, since a test's own output may lack its last newline.
    result = r"--- (PASS|SKIP|FAIL): (\S+) \([\d.]+s\)$(?=(?:\n .*){0,20}\n(panic: .*)|)"
    for word, name, panic in _find(result, log):
        test, _, case = name.partition("/")
        full_name = f"{test}[{case}]" if case else test
        if word == "FAIL":
            yield Case.red(full_name, FAILED, panic, Trouble.CRASH if panic else Trouble.ASSERTION)
        else:
            reason = _first(r"^ +\S+\.go:\d+: (.*)", output.get(name, "")) if word == "SKIP" else ""
            yield Case(name=full_name, ending=endings[word], message=reason)
    for (package,) in _find(r"^FAIL\t(\S+) \[(?:build|setup) failed\]$", log):
        yield Case(name=package, ending=BROKEN)
    # A package that exits 0 before its tests end is "ok" too, but never says PASS.
    has_passed = False
    for (package,) in _find(r"^(?:PASS$|ok  \t(\S+)\t)", log) if "=== RUN" in log else []:
        if package and not has_passed:
            yield Case(name=package, ending=SKIPPED)
        has_passed = not package


def _cargo(log: str) -> Iterator[Case]:
    endings = {"ok": PASSED, "ignored": SKIPPED, "FAILED": FAILED}
    results = [line for (line,) in _find(r"^test result: (.*)", log)]
    lines = _find(r"^test (.+?) \.\.\. (ok|ignored|FAILED)\b(?:, (.*))?", log)
    named = [
        Case(name=name, ending=endings[word], message=why) for name, word, why in lines if word != "FAILED"
    ]
    reports = _sections(r"^---- (.+) stdout ----$", log)
    for name in (name for name, word, _ in lines if word == "FAILED"):
        # An assertion may have any message, so only the usual crashes can be told from one.
        crash = _first(_RUST_CRASH, reports.get(name, ""))
        named.append(Case.red(name, FAILED, crash, Trouble.CRASH if crash else Trouble.ASSERTION))
    words = {PASSED: "passed", FAILED: "failed", SKIPPED: "ignored"}
    text = " ".join(results)
    yield from _padded_to_totals(named, {ending: _total(word, text) for ending, word in words.items()})
    if not results and re.search(r"^error: could not compile `", log, re.MULTILINE):
        yield Case(name="", ending=BROKEN)


def _jest_and_vitest(log: str) -> Iterator[Case]:
    summaries = _find(r"^\s*Tests:? +(\d+ (?:passed|failed|skipped|todo|total).*|no tests)", log)
    if not summaries:
        return
    text = " ".join(line for (line,) in summaries)
    # Vitest lists the tests that fail alike one after another, with one message.
    failures = {
        each[0]: each[1] for each in _find(r"^ FAIL  (\S+ > .+)(?=(?:\n FAIL  .*){0,99}\n(.*)|)", log)
    }
    named = [Case.red(name, FAILED, message) for name, message in failures.items()]
    unloaded = [file for (file,) in _find(r"^ FAIL  (\S+) \[ ", log)]
    # Jest lists its failures a second time, after this line.
    reports = re.split(r"(?m)^ ?(?:PASS|FAIL) +", log.partition("\nSummary of all failing tests")[0])
    for report in reports[1:]:
        if file := re.search(r"\S+\.\w+", report.partition("\n")[0]):
            named += _jest_file(file[0], report)
            unloaded += [file[0]] if "● Test suite failed to run" in report else []
    words = {PASSED: "passed", FAILED: "failed", SKIPPED: "skipped|todo"}
    yield from _padded_to_totals(named, {ending: _total(word, text) for ending, word in words.items()})
    yield from (Case(name=file, ending=BROKEN) for file in dict.fromkeys(unloaded))


def _jest_file(file: str, report: str) -> list[Case]:
    """With --verbose, a tree of suites and tests follows the file's name. Else only failures are named."""
    endings = {"✓": PASSED, "√": PASSED, "✕": FAILED, "\u00d7": FAILED, "○": SKIPPED, "✎": SKIPPED}
    suites: list[str] = []
    cases = []
    tree = report.partition("\n\n")[0]
    sections = _sections(r"^  ● (?!Console$|Test suite failed)(.+)", report).items()
    failures = {
        title.replace(" \u203a ", " > "): text.strip().partition("\n\n")[0] for title, text in sections
    }
    for indent, line in _find(r"^((?:  )+)(.+?)(?: \([\d.]+ m?s\))?$", tree):
        del suites[len(indent) // 2 - 1 :]
        if ending := endings.get(line[0]):
            title = line[2:].partition(" ")[2] if ending is SKIPPED else line[2:]
            title = " > ".join([*suites, title])
            name = f"{file} > {title}"
            cases.append(
                Case.red(name, ending, failures.get(title, ""))
                if ending is FAILED
                else Case(name=name, ending=ending)
            )
        else:
            suites.append(line)
    return cases or [Case.red(f"{file} > {title}", FAILED, message) for title, message in failures.items()]


def _node(log: str) -> Iterator[Case]:
    # Suites have lines of their own, so the totals only show that the run came to its end.
    if not re.search(r"^[#ℹ] pass \d+$", log, re.MULTILINE):  # noqa: RUF001
        return
    reports = _sections(r"^ *(?:not )?ok \d+ - (.*)$", log)
    for word, name, skip in _find(r"^\s*(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$", log):
        report = reports.get(name, "")
        error = (_first(r"^ +name: '(\w+)", report), _first(r"^ +error: (?:\|-\s+)?(.*)", report))
        yield _node_case(name, word == "ok", skip, ": ".join(filter(None, error)))
    listed, _, failures = log.partition("✖ failing tests:")  # they come a second time
    reports = _sections(r"^✖ (.*?) \([\d.]+ms\)$", failures)
    for mark, name, skip in _find(r"^\s*([✔✖﹣⚠]) (.*?) \([\d.]+ms\)( # .*)?$", listed):
        yield _node_case(name, mark == "✔", skip, reports.get(name, "").partition("    at ")[0])


def _node_case(name: str, has_passed: bool, skip: str, message: str) -> Case:
    if skip or has_passed:
        reason = re.sub(r"^ # (SKIP)? *", "", skip)
        return Case(name=name, ending=SKIPPED if skip else PASSED, message=reason)
    if re.search(r"\.[cm]?[jt]s$", name):
        return Case(name=name, ending=BROKEN)
    # A suite is red only through its tests, which say why.
    return Case.red(name, FAILED, message, None if message else Trouble.CRASH)


def _mocha(log: str) -> Iterator[Case]:
    text = " ".join(line for (line,) in _find(r"^  (\d+ (?:passing|failing|pending))\b", log))
    named = [Case(name=name, ending=PASSED) for (name,) in _find(r"^ +[✔✓] (.+?)(?: \(\d+ms\))?$", log)]
    listed, *rest = re.split(r"(?m)^  \d+ passing", log)
    titles = {each[0]: each[1] for each in _find(r'^ +(\d+)\) (?!"\w+ \w+" hook)(.+)', listed)}
    reports = _sections(r"^  (\d+)\) ", "".join(rest))
    for number in titles or reports:  # only some reporters list the tests as they run
        message = reports.get(number, "").partition(":\n")[2].partition("    at ")[0]
        named.append(Case.red(titles.get(number, ""), FAILED, message))
    words = {PASSED: "passing", FAILED: "failing", SKIPPED: "pending"}
    yield from _padded_to_totals(named, {ending: _total(word, text) for ending, word in words.items()})


def _phpunit_and_maven(log: str) -> Iterator[Case]:
    # Maven also prints totals for each class. Those lines contain "Time elapsed", and are skipped.
    summary = r"^(?:OK \(|Tests: (?=\d+, Assertions)|\[\w+\] Tests run: (?!.*Time elapsed))(\d+)(.*)"
    failures = _find(r"^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|\".*?\"))?)(?:.*\n(.*))?", log)
    named = [Case.red(name, FAILED, message) for name, message in failures]
    for ran, rest in _find(summary, log):
        counts = {word: int(count) for word, count in _find(r"(\w+): (\d+)", rest)}
        red = counts.get("Failures", 0) + counts.get("Errors", 0)
        skipped = sum(counts.get(word, 0) for word in ("Skipped", "Incomplete", "Risky"))
        yield from _padded_to_totals(named, {PASSED: int(ran) - red - skipped, FAILED: red, SKIPPED: skipped})


_RUNNERS = (_pytest, _unittest, _go, _cargo, _jest_and_vitest, _node, _mocha, _phpunit_and_maven)
