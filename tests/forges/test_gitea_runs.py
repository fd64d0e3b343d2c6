"""Whole runs against a real Gitea: `prd`, `--pr` and `revise`."""

import re

import pytest
from harness import until

pytestmark = pytest.mark.slow
SPEC = "# A shop\n\n## Acceptance criteria\n1. It sells\n"
READY = "ready-for-agent"


def plan(shop, **depends_on):
    tasks = [
        {"id": id_, "title": f"Build {id_}", "covers": [1], "depends_on": on}
        for id_, on in depends_on.items()
    ]
    for role, result in {"spec-writer": {"text": SPEC}, "planner": {"tasks": tasks}}.items():
        shop.script(role, {"": [{"result": result}]})
    shop.script("interviewer", {"": [{"result": {"status": "done", "summary": "Clear."}}]})


def labels(issue):
    return {each["name"] for each in issue["labels"]}


def prompts(shop, task=None):
    return "\n".join(call["prompt"] for call in shop.calls(task=task))


@pytest.fixture
def crew(shop):
    for role in ("knowledge-keeper", "documenter"):
        shop.script(role, {"": [{"result": {"status": "done"}}]})
    return shop


@pytest.mark.end_to_end
def test_from_an_idea_to_one_open_pull_request(crew, repo):
    clash = "test ! -e a.txt || test ! -e b.txt || test -e glue.txt || { echo 'a and b clash'; exit 1; }"
    repo.connect(crew, gates=[{"name": "check", "run": clash}])
    trunk = repo.branches()["trunk"]
    plan(crew, a=[], b=[], c=["a", "b"], d=["c"])
    mends = {"a": "glue.txt", "b": "glue.txt", "c": "mend.txt"}
    crew.script(
        "developer",
        {id_: [{"write": {f"{id_}.txt": ""}}, {"write": {mend: ""}}] for id_, mend in mends.items()},
    )
    outside = {}

    def judge(branch, commit):
        files = repo.files(commit)
        if "c.txt" in files and "mend.txt" not in files:
            return "The till is off by one"
        # Each comes just before CI turns green for a head that lacks it.
        if "c.txt" in files and "feature" not in outside:
            outside["feature"] = repo.commit(branch.rsplit("-", 2)[0], "outside.txt")
        if "d.txt" in files and "task" not in outside:
            until(lambda: repo.pulls("open"))
            outside["task"] = repo.commit(branch, "suggestion.txt")
        return None

    with repo.ci(judge) as verdicts:
        done = crew.run("prd", "A shop", "--yes")
    assert (done.state, set(done.states.values())) == ("done", {"done"}), done

    spec, *issues = repo.issues()
    assert (spec["state"], labels(spec), "It sells" in spec["body"]) == ("open", {"prd", "prd-1"}, True)
    assert [each["title"] for each in issues] == [f"Build {id_}" for id_ in "abcd"]
    assert all((each["state"], labels(each)) == ("closed", {"prd-1", READY}) for each in issues)
    assert re.search(r"## Blocked by\s+- #2\s+- #3", issues[2]["body"])

    *merged, last = repo.pulls()
    assert repo.pulls("open") == [last]
    assert (last["head"]["ref"], last["base"]["ref"]) == (done.branch, "trunk")
    assert all(each["title"] in last["body"] for each in issues)
    assert repo.branches()["trunk"] == trunk
    assert repo.branches()[done.branch] == crew.git("rev-parse", done.branch)
    first, second, *rest = (
        re.sub(r" \(#\d+\)$", "", each) for each in repo.subjects(f"trunk..{done.branch}")
    )
    assert ({first, second}, rest) == (
        {"Build a", "Build b"},
        ["Add outside.txt by hand", "Build c", "Build d"],
    )
    assert {"glue.txt", "mend.txt", "outside.txt", "suggestion.txt"} <= set(repo.files(done.branch))

    assert len(merged) == 4 and repo.branches().keys() == {"trunk", done.branch}
    for pull in merged:
        head, squashed = pull["head"]["sha"], pull["merge_commit_sha"]
        assert verdicts[head] is None
        assert repo.git("diff", head, squashed) == ""
    assert repo.git("merge-base", outside["task"], merged[-1]["head"]["sha"]) == outside["task"]
    assert "a and b clash" in prompts(crew, second[-1]) and len(crew.calls("developer", first[-1])) == 1
    assert "The till is off by one" in crew.calls("developer", "c")[1]["prompt"]


def test_a_run_from_issues_that_people_wrote(crew, repo):
    repo.connect(crew)
    ready = ["prd-1", READY]
    spec = repo.open_issue("A shop", SPEC, ["prd", "prd-1"])
    first = repo.open_issue("First", "Sell things", ready, by="bob")
    edited = repo.open_issue("Second", f"Old wish\n\n## Blocked by\n- #{first}", ready)
    closed = repo.open_issue("Third", f"## Blocked by\n- #{first}", ready)
    unready = repo.open_issue("Unready", "Half a thought", ["prd-1"])
    strange = repo.open_issue("STRANGER's title", "STRANGER's issue", ready, by="eve")
    for number in (spec, first):
        repo.call("POST", f"/issues/{number}/comments", body="STRANGER's comment", by="eve")
    repo.call("POST", f"/issues/{first}/comments", body="Mind the coins", by="bob")
    loud = {"status": "done", "summary": f"Thanks, @eve. Closes #{unready}, fixes #{strange}."}
    crew.script("developer", {str(first): [{"write": {"first.txt": ""}, "result": loud}]})

    def meanwhile(branch, commit):
        if "first.txt" in repo.files(commit) and not crew.calls(task=str(edited)):
            repo.call("PATCH", f"/issues/{edited}", body="New wish")
            repo.call("PATCH", f"/issues/{closed}", state="closed")

    assert "write access" in crew.says("run", "prd", f"#{strange}", code=2)
    with repo.ci(meanwhile):
        done = crew.run("prd", f"#{spec}", "--yes")
    assert done.state == "done", done
    assert done.states == {str(first): "done", str(edited): "done", str(closed): "cancelled"}
    assert all(any(f"#{each} is left out" in said for said in done.warnings) for each in (unready, strange))
    assert "STRANGER" not in prompts(crew) and "Mind the coins" in prompts(crew, str(first))
    assert "New wish" in prompts(crew, str(edited)) and "Old wish" not in prompts(crew, str(edited))
    assert not crew.calls(task=str(closed))
    assert f"Reopen its issue, then: crewline retry {done.run} {closed}" in crew.says("status")

    # Closing words in commits act only once a person has merged the last pull request.
    task_pull, _, last = repo.pulls()
    assert "Thanks" in task_pull["body"]
    repo.merge(last["number"])
    by_hand = repo.open_issue("Closed by words", "Hello, @eve")
    repo.commit("trunk", "late.txt", message=f"Closes #{by_hand}")
    until(lambda: repo.issues()[-1]["state"] == "closed")
    assert [each["number"] for each in repo.issues() if each["state"] == "open"] == [spec, unready, strange]
    mentions = repo.call("GET", "/issues?state=all&mentioned_by=eve")
    assert [each["number"] for each in mentions] == [by_hand]


def test_any_workflow_ends_in_a_pull_request_which_is_then_revised(shop, repo):
    shop.tasks(a=[])
    repo.connect(shop)
    trunk = repo.branches()["trunk"]
    done = shop.run("tasks", "tasks", "--pr")
    assert done.state == "done", done
    (pull,) = repo.pulls()
    assert (pull["head"]["ref"], pull["base"]["ref"], pull["title"]) == (done.branch, "trunk", "Build a")

    repo.commit(done.branch, "outside.txt")
    for by, body in {"bob": "Name it better", "eve": "STRANGER's wish"}.items():
        comments = [{"path": "a.txt", "new_position": 1, "body": body}]
        repo.call("POST", "/pulls/1/reviews", by=by, event="COMMENT", comments=comments)
    revised = shop.run("revise", "#1")
    assert (revised.state, len(revised.tasks)) == ("done", 1), revised
    assert "a.txt:1" in prompts(shop, revised.tasks[0]["id"]) and "STRANGER" not in prompts(shop)
    assert repo.subjects(f"trunk..{done.branch}") == ["Build a", "Add outside.txt by hand", "Name it better"]
    assert repo.branches() == {"trunk": trunk, done.branch: shop.git("rev-parse", revised.branch)}
    assert (len(repo.pulls()), len(repo.comments(1))) == (1, 1)
    assert "no open review comment" in shop.says("run", "revise", "#1", code=2)


def test_a_conflict_goes_to_the_developer_and_a_protected_branch_to_a_person(crew, repo):
    repo.connect(crew)
    repo.open_issue("Count", "Count things", [READY])
    crew.script("developer", {"1": [{"write": {"till.txt": text}} for text in ("ours\n", "both\n")]})
    feature = []

    def meanwhile(branch, commit):
        if "till.txt" in repo.files(commit) and not feature:
            feature.append(until(repo.pulls)[0]["base"]["ref"])
            repo.commit(feature[0], "till.txt", "theirs\n")
            repo.call("POST", "/branch_protections", rule_name=feature[0], required_approvals=1)

    with repo.ci(meanwhile):
        refused = crew.run("prd", "#1", "--yes")
        assert refused.state == "waiting" and "enough approvals" in refused.log, refused
        assert "till.txt" in crew.calls("developer")[1]["prompt"]
        assert repo.subjects(f"trunk..{feature[0]}") == ["Add till.txt by hand"]
        repo.call("POST", "/pulls/2/reviews", by="bob", event="APPROVED")
        done = crew.resume()
    assert done.state == "done", done
    assert repo.subjects(f"trunk..{done.branch}") == ["Add till.txt by hand", "Count (#2)"]
    assert (repo.git("show", f"{done.branch}:till.txt"), len(crew.calls("developer"))) == ("both", 2)
