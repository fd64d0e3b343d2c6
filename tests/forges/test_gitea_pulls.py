"""The last pull request on a real Gitea: its base, its fork, and what becomes of it."""

import pytest

pytestmark = pytest.mark.slow
TEMPLATE = "## Description\n<!-- Say why -->\n\n## Checklist\n- [ ] I ran it\n"


def add(shop, run, id_):
    shop.says("add", run, f"Build {id_}", "--id", id_)
    done = shop.resume(run)
    assert done.state == "done", done
    return done


def test_the_pull_request_goes_into_the_branch_that_base_names(shop, repo):
    shop.tasks(a=[])
    repo.connect(shop)
    repo.commit("trunk", "next.txt", new_branch="develop")
    shop.git("fetch", "-q", "origin")
    shop.git("branch", "mine")
    shop.git("tag", "v1")
    before = repo.branches()

    def base_of(*options):
        done = shop.run("tasks", "tasks", "--pr", *options)
        assert done.state == "done", done
        return repo.pulls()[-1]["base"]["ref"], any("goes into trunk" in each for each in done.warnings)

    assert base_of("--base", "develop") == base_of("--base", "origin/develop") == ("develop", False)
    assert base_of("--base", "v1") == base_of("--base", "mine") == ("trunk", True)
    shop.git("switch", "-qc", "dev", "origin/develop")
    assert base_of() == ("trunk", True)
    assert base_of("--base", "dev") == ("develop", False)
    assert "already" in shop.says("run", "tasks", "tasks", "--pr", "--branch", "develop", code=2)
    assert before.items() <= repo.branches().items()


def test_a_draft_follows_the_template_and_keeps_what_people_wrote(shop, repo):
    shop.commit({".gitea/PULL_REQUEST_TEMPLATE.md": TEMPLATE})
    shop.tasks(a=[])
    repo.connect(shop)
    run = shop.run("tasks", "tasks", "--draft").run
    (pull,) = repo.pulls()
    body = pull["body"]
    assert pull["draft"] and body.endswith("## Checklist\n- [ ] I ran it")
    assert body.index("<!-- Say why -->") < body.index("Build a") < body.index("## Checklist")

    by_hand = f"Look at the till first.\n{body.replace('[ ] I ran', '[x] I ran')}".replace("\n", "\r\n")
    repo.call("PATCH", "/pulls/1", body=by_hand)
    add(shop, run, "b")
    (pull,) = repo.pulls()
    assert (pull["draft"], pull["title"], repo.comments(1)) == (True, "WIP: Build a, and 1 more", [])
    assert all(each in pull["body"] for each in ("Look at the till", "[x] I ran it", "Build b"))

    by_hand = pull["body"].replace("Build b", "Build b (Bob: I doubt it)")
    repo.call("PATCH", "/pulls/1", body=by_hand, title="A till")
    add(shop, run, "c")
    assert (repo.pulls()[0]["body"], repo.pulls()[0]["title"]) == (by_hand, "A till")
    assert ["Build c" in each for each in repo.comments(1)] == [True]

    repo.merge(1)
    done = add(shop, run, "d")
    _, second = repo.pulls()
    assert second["state"] == "open" and second["html_url"] in shop.says("status", run)

    repo.commit("trunk", "news.txt")
    shop.git("fetch", "-q", "origin")
    shop.says("update", run, "--onto", "origin/trunk")
    assert shop.resume(run).state == "done"
    assert ["origin/trunk" in each["body"] for each in repo.pulls()] == [False, True]

    repo.call("PATCH", "/pulls/2", state="closed")
    assert any("Reopen it" in each for each in add(shop, run, "e").warnings)
    assert (len(repo.pulls()), "e.txt" in repo.files(done.branch)) == (2, True)


def test_from_a_fork_with_no_rights_upstream(shop, repo):
    for role in ("knowledge-keeper", "documenter"):
        shop.script(role, {"": [{"result": {"status": "done"}}]})
    shop.tasks(a=[])
    repo.connect(shop)
    shop.settings(forge={"kind": "gitea", "upstream": True})
    assert "is not a fork" in shop.says("run", "tasks", "tasks", "--pr", code=2)
    assert "is not a fork" in shop.says("doctor", code=1)
    repo.open_issue("Count", "Count things", ["ready-for-agent"])
    repo.commit("trunk", "next.txt", new_branch="develop")
    shop.git("remote", "rename", "origin", "upstream")
    shop.git("fetch", "-q", "upstream")
    fork, before = repo.fork(), repo.branches()
    shop.git("remote", "add", "origin", f"{repo.server.url}/{fork.name}.git")
    shop.env["CREWLINE_FORGE_TOKEN"] = repo.server.tokens["eve"]
    shop.settings(forge={"kind": "gitea", "upstream": True, "poll_s": 0.2, "ci_start_s": 0, "trust": ["Bob"]})

    done = shop.run("prd", "#1", "--yes", "--base", "upstream/develop")
    assert done.state == "done", done
    (task,), (last,) = fork.pulls(), repo.pulls()
    assert task["merged"] and f"For {repo.name}#1." in task["body"] and "For #1." in last["body"]
    assert (last["head"]["repo"]["full_name"], last["base"]["ref"]) == (fork.name, "develop")
    assert fork.subjects(f"develop..{done.branch}") == [f"Count ({fork.name}#1)"]
    assert (repo.issues()[0]["state"], repo.comments(1), repo.branches()) == ("open", [], before)

    comments = [{"path": "1.txt", "new_position": 1, "body": "Name it better"}]
    repo.call("POST", "/pulls/2/reviews", by="bob", event="COMMENT", comments=comments)
    revised = shop.run("revise", "!2")
    assert (revised.state, fork.subjects(f"develop..{done.branch}")[-1]) == ("done", "Name it better")
    add(shop, revised.run, "more")
    assert ["Build more" in each for each in repo.comments(2)] == [False, True]

    shop.settings(forge={"kind": "gitea"})
    assert shop.run("tasks", "tasks", "--pr").state == "done"
    assert (len(fork.pulls()), len(repo.pulls())) == (2, 1)
