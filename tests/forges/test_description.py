"""A pull request's description, within the repository's template."""

import pytest

from crewline.forges.description import rewritten, template_in, written
from crewline.forges.protocol import BODY_LIMIT, Pull
from crewline.git.repository import Repository

TEMPLATE = "## Type of change\n- [ ] Bug\n\n## Summary\n<!--\n# A hint\n-->\n\n## Checks\n- [ ] Tested é"


def pull(title, body):
    return Pull(1, title, body, "ada", True, False, "a", "0", "trunk", False, None, "")


@pytest.mark.parametrize(
    "saved",
    [
        TEMPLATE.encode(),
        TEMPLATE.replace("\n", "\r\n").encode("utf-8-sig"),
        TEMPLATE.encode("utf-16"),
        f"---\nname: Change\n---\n\n{TEMPLATE}\n\n".encode(),
    ],
)
def test_a_template_is_read_however_it_was_saved(shop, saved):
    shop.write({".github/Pull_Request_Template.MD": "", "docs/pull_request_template.md": "Second best"})
    (shop.root / ".github/Pull_Request_Template.MD").write_bytes(saved)
    shop.commit()
    paths = ("pull_request_template.md", ".github/pull_request_template.md", "docs/pull_request_template.md")
    repo, head = Repository.find(shop.root), shop.git("rev-parse", "HEAD")
    assert (template_in(repo, head, paths), template_in(repo, head, paths[:1])) == (TEMPLATE, "")


def test_our_text_goes_under_the_summary_or_else_on_top():
    body = written("k", "Title", "For #1.", "# Run\n```\n# code\n```", TEMPLATE)
    order = [
        "For #1.",
        "- [ ] Bug",
        "<!--\n# A hint\n-->",
        "\n### Run\n```\n# code",
        "## Checks\n- [ ] Tested",
    ]
    assert sorted(order, key=body.index) == order
    body = written("k", "Title", "", "Ours", "- [ ] Tested, like Fixes #123 by @ada")
    assert body.index("Ours") < body.index("- [ ] Tested") and "Fixes #" not in body and "@ada" not in body


def test_a_long_text_is_cut_and_the_template_is_not():
    body = written("k", "Title", "", "````\n" + "line\n" * 20_000 + "````", TEMPLATE)
    assert len(body) <= BODY_LIMIT and "````\n\n*Cut here" in body and body.endswith("Tested é")


def test_only_what_is_still_ours_is_rewritten():
    body = written("k", "Old", "", "Before <!-- crewline-end --> it", TEMPLATE)
    assert rewritten(pull("Old", body), "New", "After") == ("New", written("k", "New", "", "After", TEMPLATE))
    title, again = rewritten(pull("Bob's", body), "New", "After")
    assert title == rewritten(pull(title, again), "Newer", "Later")[0] == "Bob's"
    assert rewritten(pull("Old", body.replace("Before", "Before?")), "New", "After") is None
    assert rewritten(pull("Old", "<!-- crewline:k -->\n\nBy an older version"), "New", "After") is None
