"""Whether CI starts for a task, by the files of a real commit."""

import re
from dataclasses import replace

import pytest

from crewline.forges.ci_files import outlook
from crewline.forges.ci_start import Start, TaskPull
from crewline.git.repository import Repository
from crewline.model.forge import ForgeKind

STARTS, OTHER_FILES, FILTERED, NO_CI = Start
TASK = TaskPull("crewline/7f3k-a-0a1b", "crewline/7f3k", "main", "crewline/", lambda: ["docs/a.md"])
CI, GITLAB = ".github/workflows/ci.yml", ".gitlab-ci.yml"


@pytest.fixture
def judge(shop):
    def judge(files, proposal=TASK, kind=None):
        shop.commit(files)
        kind = kind or (ForgeKind.GITLAB if GITLAB in files else ForgeKind.GITHUB)
        return outlook(Repository.find(shop.root), shop.git("rev-parse", "HEAD"), kind, proposal)

    return judge


def test_every_form_of_on(judge):
    cases = {
        "push": STARTS,
        "[fork, pull_request]": STARTS,
        "{pull_request_target: }": STARTS,
        "{schedule: [{cron: '0 0 * * *'}], workflow_call: , merge_group: }": NO_CI,
        "{push: {tags: ['v*']}}": NO_CI,
        "{push: {tags-ignore: ['v*']}}": NO_CI,
        "{push: {tags: ['v*'], branches: ['**']}}": STARTS,
        "{push: {branches: [main]}, pull_request: {branches: [main]}}": FILTERED,
        "{push: {branches: [main]}, pull_request: }": STARTS,
        "{pull_request: {branches: main}}": FILTERED,
        "{pull_request: {branches: ['*']}}": FILTERED,
        "{pull_request: {branches: ['*/*']}}": STARTS,
        "{pull_request: {branches: ['**', '!crewline/**']}}": FILTERED,
        "{pull_request: {branches: ['!crewline/**', '**']}}": STARTS,
        "{pull_request: {branches: ['crewlines?/[0-9a-z]+']}}": STARTS,
        "{pull_request: {branches: ['crewlin?/*']}}": FILTERED,
        "{pull_request: {branches: ['crewline/7f3k']}}": STARTS,
        "{push: {branches: ['crewline/7f3k']}}": FILTERED,
        "{pull_request: {branches: ['[z-a]']}}": STARTS,
        "{pull_request: {branches-ignore: [main]}}": STARTS,
        "{pull_request: {branches-ignore: ['crew**']}}": FILTERED,
        "{pull_request: {types: [opened, labeled]}}": STARTS,
        "{pull_request: {types: labeled}}": FILTERED,
        "{pull_request: {types: [closed]}}": NO_CI,
        "{pull_request: {paths: ['src/**', '*.md']}}": OTHER_FILES,
        "{pull_request: {paths: ['**.md']}}": STARTS,
        "{pull_request: {paths: ['**/docs/**/*.md']}}": STARTS,
        "{pull_request: {paths: ['**', '!docs/**']}}": OTHER_FILES,
        "{push: {paths-ignore: ['docs/**']}}": OTHER_FILES,
        "{push: {paths-ignore: ['src/**']}}": STARTS,
        "[unclosed": STARTS,
    }
    assert {on: judge({CI: f"on: {on}\n"}).start for on in cases} == cases


def test_the_rules_of_gitlab(judge):
    def workflow(*rules):
        return f"workflow: {{rules: [{', '.join(rules)}]}}\ntest: {{script: x}}"

    def job(keys):
        return f".main: {{only: [main]}}\ntest: {{script: x, {keys}}}"

    into_main = "{if: '$CI_MERGE_REQUEST_TARGET_BRANCH_NAME == $CI_DEFAULT_BRANCH'}"
    cases = {
        "test: {script: x}": STARTS,
        workflow("{if: $CI_MERGE_REQUEST_IID}"): STARTS,
        workflow("{if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"'}"): STARTS,
        workflow(into_main, "{if: $CI_COMMIT_TAG}"): FILTERED,
        workflow(into_main) + "\ninclude: a.yml": FILTERED,
        workflow("{if: '$CI_COMMIT_REF_NAME =~ /^CREW|x/i', when: never}", "{when: always}"): FILTERED,
        workflow("{if: $OWN, when: never}", "{when: always}"): STARTS,
        workflow("{changes: [a], when: never}", "{when: always}"): STARTS,
        workflow("{if: '$OWN && $CI_COMMIT_TAG != null'}"): FILTERED,
        workflow("{if: '$CI_COMMIT_TAG && $OWN || $CI_COMMIT_BRANCH'}"): STARTS,
        workflow("{if: '($CI_COMMIT_TAG)'}"): STARTS,
        job("extends: .main"): FILTERED,
        job("extends: .main") + "\ninclude: a.yml": STARTS,
        job("extends: .main, only: null"): STARTS,
        job("rules: null"): STARTS,
        job("only: [tags]"): NO_CI,
        job("only: [merge_requests]"): STARTS,
        job("only: {refs: [branches], variables: ['$CI_COMMIT_BRANCH == \"main\"']}"): FILTERED,
        job("except: ['/^crewline/']"): FILTERED,
        job("except: [main]"): STARTS,
        job(f"rules: [{into_main}]"): FILTERED,
        job("rules: [!reference [.a, rules]]"): STARTS,
    }
    assert {source: judge({GITLAB: source}).start for source in cases} == cases


@pytest.mark.parametrize("prefix", ["c++/", "", None])
def test_what_is_advised_makes_ci_start(judge, prefix):
    task = replace(TASK, branch="c++/x-a-0a1b", run_branch="c++/x", prefix=prefix)
    for event in ("push", "pull_request"):
        source = f"\ufeffname: CI\r\n\r\n'on':\r\n  {event}:\r\n    branches:\r\n    - main\r\n"
        [advice] = judge({CI: source}, task).advice
        pattern = re.match(rf"{CI}:5: add (\S+) at the end", advice)[1]
        assert judge({CI: f"{source}    - {pattern}\r\n"}, task).start is STARTS
    for owner in ("test: {script: x}\nworkflow:\n", "test:\n  script: x\n"):
        rule = "  - if: $CI_COMMIT_BRANCH == 'main'\n"
        [advice] = judge({GITLAB: f"{owner}  rules:\n{rule}"}, task).advice
        assert advice.startswith(f"{GITLAB}:3: ")
        assert (
            judge({GITLAB: f"{owner}  rules:\n  {advice[advice.index('- if') :]}\n{rule}"}, task).start
            is STARTS
        )


def test_each_forge_reads_its_own_files(judge):
    files = {CI: "on: push", ".gitea/workflows/a.yaml": "on: {push: {branches: [main]}}"}
    assert [judge(files | {"a": kind}, kind=kind).start for kind in ForgeKind] == [STARTS, FILTERED, NO_CI]
    assert judge({CI: "on: fork", ".github/workflows/old/ci.yml": "on: push"}).start is NO_CI
    assert judge({"Jenkinsfile": ""}).start is STARTS
