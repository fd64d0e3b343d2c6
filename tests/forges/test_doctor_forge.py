"""A token's rights, as doctor and a run's start see them."""

import fake_github
import pytest
from fake_github_tokens import fine_grained, of_actions

pytestmark = pytest.mark.scripted

PRD, FEATURE = ("run", "prd", "An idea"), ("run", "feature", "An idea", "--pr")


def says(shop, *args, code):
    return " ".join(shop.says(*args, code=code).split())


@pytest.fixture
def use(shop):
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)

        def use(token):
            hub.token, shop.env["CREWLINE_FORGE_TOKEN"] = token, token.text

        yield use
        assert not (shop.calls() or hub.issues)


@pytest.mark.parametrize("right", ["issues", "actions"])
def test_a_missing_permission_stops_only_the_runs_that_need_it(shop, use, right):
    use(fine_grained(**{right: None}))
    assert f"Grant `{right}: " in says(shop, *PRD, code=2)
    assert "Grant" not in says(shop, *FEATURE, "--dry-run", code=0)


@pytest.mark.parametrize("right", ["contents", "pull_requests"])
def test_a_token_that_only_reads_is_refused(shop, use, right):
    use(fine_grained(**{right: "read"}))
    assert f"Grant `{right.replace('_', '-')}: write`" in says(shop, *FEATURE, code=2)


def test_a_token_that_reads_checks_another_way_is_only_warned_of(shop, use):
    use(of_actions(actions=None))
    assert "Grant `actions: read`" in says(shop, *PRD, "--dry-run", code=0)
    assert "Grant `actions: read`" in says(shop, "doctor", code=1)


def test_a_scope_on_a_real_gitea(shop, repo):
    repo.connect(shop)
    shop.env["CREWLINE_FORGE_TOKEN"] = repo.server.token("ada", "write:repository,read:issue")
    assert "write:issue" in says(shop, "doctor", code=1)
    assert "write:issue" in says(shop, *PRD, code=2)
    says(shop, *FEATURE, "--dry-run", code=0)
    assert not (shop.calls() or repo.issues() or repo.pulls())
