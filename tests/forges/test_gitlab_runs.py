"""Whole commands against the stand-in for GitLab, for what only GitLab has."""

import fake_gitlab
import pytest
from fake_gitlab import TOKEN, job

pytestmark = pytest.mark.scripted

READY = ["prd-1", "ready-for-agent"]


@pytest.mark.end_to_end
@pytest.mark.parametrize(("method", "squash"), [("merge", "always"), ("ff", "never")])
def test_a_child_pipeline_is_fixed_and_no_quick_action_runs(shop, method, squash):
    with fake_gitlab.running(shop.folder, "group/sub/r", "/code") as lab:
        shop.write({".gitlab/merge_request_templates/Default.md": "## What\r\n\r\n/assign me\r\n"})
        lab.connect(shop)
        del shop.env["CREWLINE_FORGE_TOKEN"]
        shop.env |= {"GITLAB_TOKEN": TOKEN, "GITLAB_HOST": lab.url}
        lab.settings |= {"merge_method": method, "squash_option": squash}
        lab.settings["only_allow_merge_if_pipeline_succeeds"] = lab.merged_results = True
        lab.add_issue("Reports", "People need reports.", ["prd", "prd-1"])
        lab.add_issue("Draft: export", "Export them.", READY)
        lab.blocked_by[lab.add_issue("Print", "Print them.", READY)] = [2]
        lab.logs[2] = "\x1b[0Ksection_start:1:step_script\r\x1b[0K\x1b[31mtest_total: 3 != 4\x1b[0m\n"

        def ci(commit):
            state = "success" if "mend.txt" in lab.git("ls-tree", commit) else "failed"
            return [job("sub", "success", child=[job("unit", state, 2)])]

        lab.ci = ci
        said = {
            "status": "done",
            "summary": "Implements issue #1, fixes SHOP-1 [ci_skip], @all\r\n/merge\r\n/close\r\n",
        }
        steps = [{"write": {name: "x\n"}, "result": said} for name in ("2.txt", "mend.txt")]
        shop.script("developer", {"2": steps})
        for role in ("knowledge-keeper", "documenter"):
            shop.script(role, {"*": [{}]})

        done = shop.run("prd", "#1", "--yes")

        assert (done.code, done.states) == (0, {"2": "done", "3": "done"}), done
        assert "\ntest_total: 3 != 4\n" in shop.calls("developer", "2")[1]["prompt"]
        assert (lab.quick_actions, lab.mentions) == ([], [])
        assert [each["state"] for each in lab.pulls.values()] == ["merged", "merged", "opened"]
        assert all(each in lab.pulls[1]["description"] for each in ("/merge", "/assign me"))
        assert [each["state"] for each in lab.issues.values()] == ["opened", "closed", "closed"]
        written = lab.git("log", "--format=%B", done.branch) + lab.pulls[1]["description"]
        assert "SHOP-1" in written and "fixes SHOP-1" not in written
        assert lab.tip(done.branch) == shop.git("rev-parse", done.branch)


def test_a_token_that_only_reads_is_refused_for_a_fork_too(shop):
    with fake_gitlab.running(shop.folder) as lab:
        lab.connect(shop)
        lab.add_fork()
        lab.configure(shop, repo="ada/r", upstream=True)
        lab.scopes = ["read_api"]
        assert "`api`" in shop.says("run", "feature", "An idea", "--pr", "--dry-run", code=2)
