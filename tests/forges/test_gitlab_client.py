"""The stand-in and the adapter, checked against python-gitlab, a client that is tested on real servers."""

from collections import defaultdict

import fake_gitlab
import gitlab
import pytest
from fake_gitlab import ROUTES, TOKEN, job
from gitlab.v4 import objects

from crewline.forges.gitlab import GitLab
from crewline.model.forge import Place

# The client passes these on without declaring them, so they rest on GitLab's source and docs alone.
UNDECLARED = {
    "issues_update": {"add_labels"},
    "issues_list_comments": {"order_by", "sort"},
    "pulls_list_comments": {"order_by", "sort"},
    "pulls_merge": {"sha", "squash", "squash_commit_message"},
    "commit_list_statuses": {"ref", "pipeline_id"},
}


def declared():
    def names(attributes):
        return {*attributes.required, *attributes.optional}

    issues, pulls = objects.ProjectIssueManager, objects.ProjectMergeRequestManager
    return {
        "users_list": set(objects.UserManager._list_filters),
        "labels_create": names(objects.ProjectLabelManager._create_attrs),
        "issues_list": set(issues._list_filters),
        "issues_create": names(issues._create_attrs),
        "issues_update": names(issues._update_attrs),
        "issues_create_comment": names(objects.ProjectIssueNoteManager._create_attrs),
        "pulls_list": set(pulls._list_filters),
        "pulls_create": names(pulls._create_attrs),
        "pulls_update": names(pulls._update_attrs),
        "pulls_create_comment": names(objects.ProjectMergeRequestNoteManager._create_attrs),
        "pipelines_list": set(objects.ProjectPipelineManager._list_filters),
    }


@pytest.fixture
def lab(tmp_path):
    with fake_gitlab.running(tmp_path, "group/sub/r", "/code") as lab:
        lab.commit("trunk", "Start")
        lab.commit("work", "Work", start="trunk")
        lab.merged_results, lab.logs[7001] = True, "boom"
        lab.ci = lambda commit: [
            job("test", "failed"),
            job("sub", "success", 2, child=[job("a", "success", 3)]),
        ]
        yield lab


def test_the_client_drives_every_route_of_the_stand_in(lab):
    with gitlab.Gitlab(lab.url, oauth_token=TOKEN) as client:
        client.session.trust_env = False
        client.auth()
        assert client.personal_access_tokens.get("self").scopes == ["api"]
        project = client.projects.get(lab.name)
        (bob,) = client.users.list(username="bob")
        assert project.members_all.get(bob.id).access_level == gitlab.const.AccessLevel.DEVELOPER
        project.labels.create({"name": "a/b", "color": "#ededed"})
        assert project.labels.get("a/b").name == "a/b"

        for _ in range(25):
            project.issues.create({"title": "Issue", "description": "Body", "labels": ["a/b", "c"]})
        assert len(project.issues.list(labels=["c"], state="all", get_all=True)) == 25
        issue, lab.blocked_by[2] = project.issues.get(2), [1]
        assert [each.iid for each in issue.links.list()] == [1]
        issue.notes.create({"body": "Hello"})
        assert [each.body for each in issue.notes.list()] == ["Hello"]
        issue.state_event = "close"
        issue.save()
        assert issue.state == "closed"

        made = project.mergerequests.create({"source_branch": "work", "target_branch": "trunk", "title": "A"})
        project.mergerequests.update(made.iid, {"title": "B", "description": "Body"})
        assert [each.title for each in project.mergerequests.list(source_branch="work")] == ["B"]
        pull = project.mergerequests.get(made.iid)
        pull.notes.create({"body": "Hello"})
        lab.add_review("CHANGES_REQUESTED", "No")
        assert len(pull.notes.list()) == len(pull.discussions.list()) == 2
        assert [each.state for each in pull.reviewer_details.list()] == ["requested_changes"]

        (listed,) = pull.pipelines.list()
        assert [each.id for each in project.pipelines.list(sha=listed.sha)] == [listed.id]
        pipeline, trial = project.pipelines.get(listed.id), project.commits.get(listed.sha)
        assert [each.name for each in pipeline.jobs.list() + pipeline.bridges.list()] == ["test", "sub"]
        assert len(trial.statuses.list(ref=listed.ref, pipeline_id=listed.id)) == 2
        assert project.jobs.get(7001, lazy=True).trace() == b"boom"

        with pytest.raises(gitlab.GitlabMRClosedError, match="409"):
            pull.merge(sha=trial.id)
        assert pull.merge(sha=pull.sha, squash=True)["state"] == "merged"
    assert set(lab.calls) == set(ROUTES)


def test_the_adapter_uses_those_routes_with_parameters_that_the_client_knows(lab):
    forge = GitLab(Place(kind="gitlab", url=lab.url, repo=lab.name), TOKEN)
    lab.rights["ada"] = "read"
    forge.about(), forge.lacking_rights(), forge.can_write("bob"), forge.ensure_label("a")
    issue = forge.create_issue("Issue", "Body", ["a"]).number
    forge.issue(issue), forge.issues("a"), forge.blockers(issue), forge.add_label(issue, "b")
    forge.comment(issue, "Hello"), forge.comments(issue), forge.close_issue(issue)
    pull = forge.create_pull("work", "trunk", "Work", "Body")
    forge.pulls("work"), forge.edit_pull(1, "New", "Body"), forge.comment_on_pull(1, "Hello")
    forge.pull_comments(1), forge.review_comments(1), forge.log(forge.checks(pull.head, 1)[-1])
    lab.ci = lambda commit: "a mistake in the CI file"
    forge.checks(pull.head, 1), forge.merge(1, pull.head, "Title", "Why")

    assert set(lab.calls) == set(ROUTES)
    unknown, known = defaultdict(set), declared()
    for route, parameters in lab.requests:
        unknown[route] |= parameters - {"per_page", *known.get(route, ()), *UNDECLARED.get(route, ())}
    assert not any(unknown.values()), unknown
