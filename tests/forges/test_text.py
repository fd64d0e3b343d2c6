import random
import re

import pytest

from crewline.forges import text
from crewline.forges.protocol import BODY_LIMIT

ACTIVE = re.compile(r"@\w|(?i:(clos|fix|resolv)\w*:? +(\S*#\d|https:))|<!--|\[skip ci\]")
PIECES = [
    "@ada",
    "@org/team",
    "Fixes #1",
    "closes: o/r#2",
    "RESOLVED https://x/issues/3",
    "<!--",
    "[skip ci]",
    " ",
    "\n",
]


def test_defused_text_is_inert_and_reads_the_same():
    chance = random.Random(1)
    for _ in range(300):
        given = " ".join(chance.choices(PIECES, k=6))
        assert not ACTIVE.search(text.defused(given))
        assert text.defused(given).replace("\N{WORD JOINER}", "") == given


def test_a_long_body_keeps_its_key_and_links():
    body = text.body("k", "For #7.", "x" * 100_000)
    assert len(body) == BODY_LIMIT and body.startswith("<!-- crewline:k -->\nFor #7.") and "Cut here" in body


@pytest.mark.parametrize(
    "body",
    [
        "## Blocked by\n- #2\n- #3\n\n## Notes\nSee #9",
        "Part of #1\r\n\r\n**BLOCKED BY:**\r\n\r\n* #2 (the model)\r\n* #3\r\n\r\nLike #9",
        "Blocked by #2, #3 and other/repo#9",
    ],
)
def test_blockers_as_people_type_them(body):
    assert text.blockers(text.as_read(body)) == [2, 3]


@pytest.mark.parametrize(
    "given", ["Implement the export", "Fix utf-8 names", "Draft the manual", "Wipe: all", "Run it:\n/close"]
)
def test_ordinary_text_is_left_as_it_is(given):
    assert text.defused(given) == given


@pytest.mark.parametrize(
    "given",
    [
        "Closes g/s/r#1",
        "Fixes GL-1",
        "Resolving SHOP-12",
        "closes [issue:3]",
        "Fix issue https://x/-/issues/1",
    ],
)
def test_each_reference_by_which_gitlab_closes_an_issue(given):
    assert text.defused(given) == f"{given[0]}\N{WORD JOINER}{given[1:]}"
