"""The review of a run or a task, on the board and in the report."""

import random
import re
import sys
from pathlib import Path

import httpx
import pytest
from board import browsing, serving
from harness import Shop

from crewline.git.diffs import hunks_between, moved
from crewline.git.repository import Repository
from crewline.runs.project import Project
from crewline.web.diffs import shown_diff
from crewline.web.highlight import highlighted

pytestmark = pytest.mark.slow

EVIL = '"><img src=x onerror=document.title=1><script>document.title=1</script>'
ODD = f"odd/{EVIL.replace('/', '')}\n\u202eyp.txt"
# A gate that reports as missed each line of till.py that says so, wherever that line stands.
MEASURE = """
import os
lines = open("till.py").read().splitlines() if os.path.exists("till.py") else []
counts = "".join(f"DA:{n},{int('never' not in line)}\\n" for n, line in enumerate(lines, 1))
open(os.environ["CREWLINE_COVERAGE"], "w").write(f"SF:till.py\\n{counts}end_of_record\\n")
"""
GATES = [{"name": "test", "run": [sys.executable, "-I", "-S", "-c", MEASURE]}]
TILL = """def total(prices):
    rate = 1
    if not prices:
        return "never"
    return sum(prices) * rate
"""
ODD_FILES = (
    r"git mv old.txt new.txt; rm gone.txt; printf 'a\0b' > logo.png; printf 'caf\351\n' > latin.txt; "
    r"printf '\377\376h\0i\0\n\0' > wide.txt; printf 'one\r\ntwo' > ends.txt; seq 2000 > large.txt; "
    r"""echo pinned > deps.lock; chmod +x run.sh; echo bytes > "$(printf 'n\377.txt')" """
)


def review(*findings, verdict="approve"):
    names = ("severity", "message", "path", "line")
    return {"result": {"verdict": verdict, "findings": [dict(zip(names, f, strict=False)) for f in findings]}}


@pytest.fixture(scope="module")
def page():
    with browsing() as made:
        yield made


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """`a` is sent back once. `b` moves its lines, and rewrites one. `c` waits for a waiver."""
    shop = Shop(tmp_path_factory.mktemp("review").resolve(), forked=True)
    shop.settings(gates=GATES, review=["code-reviewer"], protect=["rules.txt"])
    shop.write({"old.txt": "kept\n" * 9, "gone.txt": "bye\n", "ends.txt": "one\ntwo\n", "run.sh": "true\n"})
    shop.write({"tasks/a.md": f"# Add a till\n## Acceptance criteria\n- [ ] It adds up {EVIL}\n"})
    shop.write({"tests/prices.txt": "1\n"})
    shop.tasks(b={"depends_on": ["a"], "edits_tests": ["tests/prices.txt"]}, c=["b"])
    later = "import os\n\n\n" + TILL.replace("rate = 1", "rate = 2")
    shop.script(
        "developer",
        a=[{"write": {"till.py": TILL}}, {"write": {"till.py": f'"""A\ntill."""\n{TILL}'}}],
        b=[{"write": {"till.py": later, ODD: EVIL, "tests/prices.txt": "2\n"}, "sh": ODD_FILES}],
        c=[{"write": {"rules.txt": "none\n"}}],
    )
    stayed = [("minor", "Why one?", "till.py", 4), ("minor", f"Round it {EVIL}", "./till.py", 7)]
    first = review(("major", "Say what it is", "till.py", 1), verdict="revise")
    shop.script("code-reviewer", a=[first, review(*stayed, ("minor", "Past the end", "till.py", 99))])
    outcome = shop.run()
    assert outcome.states == {"a": "done", "b": "done", "c": "waiting"}, outcome
    with serving(shop) as address:
        yield shop, address.replace("/?", f"/review?run={outcome.run}&")
    shop.close()


def opened(page, path):
    file = page.locator(f'[data-path="{path}"]')
    file.scroll_into_view_if_needed()
    file.locator(".rv-body").wait_for()
    return file


def marks(file):
    """The number and the code of each unrun line, and of each finding's line."""
    return file.evaluate("""file => {
      const code = line => line.querySelector('.code').textContent.trim();
      const at = line => line?.dataset.line ? `${line.dataset.line} ${code(line)}` : null;
      const found = [...file.querySelectorAll('.rv-finding')].map(
        each => [each.querySelector('p').textContent.slice(0, 8), at(each.previousElementSibling)]);
      return {...Object.fromEntries(found), unrun: [...file.querySelectorAll('.rv-unrun')].map(at)};
    }""")


IN_THE_RUN = {
    "Say what": "4 def total(prices):",
    "Why one?": None,
    "Round it": "8 return sum(prices) * rate",
    "Past the": None,
    "unrun": ['7 return "never"'],
}


def test_marks_and_findings_follow_their_lines_or_are_not_placed(board, page):
    page.goto(f"{board[1]}&task=a")
    assert marks(opened(page, "till.py")) == {
        "Say what": "3 def total(prices):",
        "Why one?": "4 rate = 1",
        "Round it": "7 return sum(prices) * rate",
        "Past the": None,
        "unrun": ['6 return "never"'],
    }
    assert page.locator('[data-line="2"] .hl-s').first.inner_text() == 'till."""'
    page.goto(board[1])
    assert marks(opened(page, "till.py")) == IN_THE_RUN


def test_what_deserves_a_look_comes_first_with_criteria_and_rounds(board, page):
    page.goto(board[1])
    first = page.locator("#review-first").inner_text()
    assert all(each in first for each in ("c (waiting)", "tests/prices.txt", "Why one?", "No test ran"))
    assert "Say what" not in first
    target = page.locator("#review-first .rv-finding a").first.get_attribute("href")
    assert page.locator(target).get_attribute("data-path") == "till.py"
    assert f"untested It adds up {EVIL}" in page.locator("#review-criteria").inner_text()
    assert page.locator(".rv-diff h3").all_inner_texts()[:2] == ["Code", "Tests"]
    page.goto(f"{board[1]}&task=a")
    one, two = page.locator(".rv-rounds > li").all_inner_texts()
    assert "Sent back by code-reviewer" in one and "Say what it is" in one and "approved" in two
    page.goto(f"{board[1]}&task=c")
    first = page.locator("#review-first").inner_text()
    assert "Protected files\nrules.txt" in first and "Failed its proof" in first
    assert opened(page, "rules.txt").locator(".code").inner_text() == "none"


def test_every_kind_of_file_says_what_happened_to_it(board, page):
    page.goto(board[1])
    for path, words in {
        "new.txt": "renamed from old.txt",
        "gone.txt": "deleted",
        "logo.png": "A binary file",
        "latin.txt": r"caf\xe9",
        "wide.txt": "hi",
        "ends.txt": "It now has CRLF line endings",
        "run.sh": "It is now executable",
        "n?.txt": r"n\xff.txt",
    }.items():
        assert words in opened(page, path).inner_text()
    assert opened(page, "gone.txt").locator('[data-side="old"][data-line="1"] .code').inner_text() == "bye"
    for kind, path, count in (("large", "large.txt", 2000), ("generated", "deps.lock", 1)):
        page.get_by_role("link", name=f"Show this {kind} file").click()
        assert opened(page, path).locator("[data-line]").count() == count


def test_the_report_has_the_same_and_hostile_text_stays_text_in_both(board, page):
    shop, address = board
    for place in (address, Path(shop.says("report", "--html").strip()).as_uri()):
        page.goto(place)
        odd = page.locator('[data-path^="odd/"]')
        odd.scroll_into_view_if_needed()
        assert odd.locator(".code").inner_text() == EVIL and odd.get_attribute("data-path") == ODD
        assert r"\n\u202eyp.txt" in odd.locator("summary").inner_text()
        assert f"Round it {EVIL}" in opened(page, "till.py").inner_text()
        assert not page.locator("main img, main script").count()
    assert marks(opened(page, "till.py")) == IN_THE_RUN
    assert opened(page, "large.txt").locator("[data-line]").count() == 2000
    assert not page.locator("form, script, [src], a[href]").count()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_code_is_readable_on_a_phone_in_both_schemes(board, page, scheme):
    def light(colour):
        parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in parts]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    def lights(*names):
        read = "name => getComputedStyle(document.documentElement).getPropertyValue(name)"
        return [
            light(page.evaluate(read, f"--{name}").replace("#fff", "#ffffff", name == "card"))
            for name in names
        ]

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(board[1])
    assert "not run" in opened(page, "till.py").locator(".rv-unrun").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for ink in lights("ink", "warn", "hl-c", "hl-k", "hl-s", "hl-n", "hl-f"):
        for ground in lights("card", "rv-add", "rv-del", "rv-unrun"):
            assert max(ink, ground) / min(ink, ground) >= 4.5


def test_a_bad_address_of_a_file_is_refused(board):
    shop, address = board
    head = shop.git("rev-parse", "HEAD")
    for base, words in (("--stat", "names no commits"), (head, "no such file"), ("1" * 40, "failed")):
        asked = f"{address.replace('/review?', '/review/file?')}&base={base}&commit={head}&file=0"
        response = httpx.get(asked, trust_env=False, timeout=60)
        assert response.status_code == 400 and words in response.text


@pytest.mark.forked  # the browser has an event loop in this process
def test_marks_stand_right_for_tasks_that_landed_in_one_batch(shop, page):
    """Each was measured alone, and then landed below the lines of those ahead."""

    def when(condition):
        return f"until {condition}; do sleep 0.05; done"

    # `a` lands, and the gate of `b` then waits until `c` and `d` have joined the queue.
    journal, holds = shop.root / ".git/crewline/journal.sqlite", shop.stage / "holds"
    queued = " && ".join(f"cat {journal}* | grep -aq 'build/{name}/_land/merge#1'" for name in "cd")
    hold = f"test $(grep -c never till.py) != 2 || {{ touch {holds}; {when(queued)}; }}"
    shop.settings(gates=[*GATES, {"name": "hold", "run": hold}], review=["code-reviewer"], parallel=4)
    till = "".join(f"{name} = 0\n" + "#\n" * 8 for name in "abcd")
    shop.write({"till.py": till})
    shop.tasks(a=[], b=[], c=[], d=[])
    edits = {name: till.replace(f"{name} = 0\n", f"{name} = 1\n{name} = 'never'\n") for name in "abcd"}
    shop.script("developer", {name: [{"write": {"till.py": text}}] for name, text in edits.items()})
    waits = {
        "a": f"test $(grep -c code-reviewer {shop.stage}/started.jsonl) -ge 4",
        "b": f"git -C {shop.root} log --branches='crewline/*' --format=%s | grep -q 'Build a'",
        "*": f"test -e {holds}",
    }
    shop.script("code-reviewer", {name: [{"sh": when(each)}] for name, each in waits.items()})
    outcome = shop.run()
    assert any("/batch-of-" in key for key in Project.at(shop.root).view(outcome.run).jobs)
    with serving(shop) as address:
        for name in "cd":
            page.goto(address.replace("/?", f"/review?run={outcome.run}&task={name}&"))
            lines = shop.read(outcome.task(name)["commit"], "till.py").splitlines()
            line = f"{name} = 'never'"
            assert marks(opened(page, "till.py")) == {"unrun": [f"{lines.index(line) + 1} {line}"]}


def test_chosen_files_come_first_and_loaded_however_large(board):
    project = Project.at(board[0].root)
    first, *rest = shown_diff(project, project.view(None), "b", first=["large.txt::a_test"]).files
    assert (first.name, len(first.rows)) == ("large.txt", 2000) and not any(each.rows for each in rest)


@pytest.mark.forked
def test_an_open_review_keeps_its_diff_and_says_that_more_has_landed(shop, page):
    shop.tasks(a=[])
    run = shop.run().run
    with serving(shop) as address:
        page.goto(address.replace("/?", f"/review?run={run}&"))
        assert page.locator(".rv-stale").is_hidden()
        shop.says("add", run, "One more", "--id", "more")
        shop.resume()
        latest = page.get_by_role("link", name="Show the latest")
        latest.wait_for()
        assert not page.locator('[data-path="more.txt"]').count()
        latest.click()
        assert opened(page, "more.txt").locator(".code").inner_text() == "more"


def test_a_moved_line_is_the_same_line(shop):
    shop.git("config", "diff.interHunkContext", "9")
    repo, chance = Repository.find(shop.root), random.Random(1)
    for _ in range(30):
        old = list(range(20))
        new = [each for n in old for each in chance.choice([[n], [n], [n], [], [n + 100, n], [n, n + 200]])]
        blobs = (repo.objects.write("blob", "".join(f"{n}\n" for n in each).encode()) for each in (old, new))
        hunks = hunks_between(repo, *blobs)
        assert [moved(n + 1, hunks) for n in old] == [new.index(n) + 1 if n in new else None for n in old]


@pytest.mark.parametrize("path", ["a.py", "a.html", "a.md", "a.php", "a.yaml", "Makefile", "a.unknown"])
def test_highlighting_keeps_each_line_as_it_is(path):
    lines = ["", '"""', EVIL, "\t```python", "a & b  ", "```", ""]
    shown = highlighted(path, lines)
    assert [type(each)(re.sub("</?span[^>]*>", "", each)).unescape() for each in shown] == lines
    assert "<img" not in "".join(shown)
