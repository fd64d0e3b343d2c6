"""Five dependent tasks land on cachetools through each real CLI, sandboxed. Only the model is scripted."""

import json
import re

import pytest
import real_project
from real_project import BEFORE, FUNCTIONS, PACKAGE, files_of, suite_in_a_clone

from crewline.testing import Finish, Read, ScriptedModel, Shell, Write

pytestmark = [pytest.mark.end_to_end, pytest.mark.timeout(900)]
REVIEWS = ("[]", "auto", "[code-reviewer, spec-reviewer]")


class Crew:
    """The model's script. It keeps what the CLI's tools gave back at the end of each call."""

    def __init__(self, stray):
        self.stray, self.tested, self.reviewed = stray, {}, []

    def __call__(self, request):
        name = re.search(r"# Task (\w+):", request.prompt)[1]
        if '"verdict"' in request.prompt:
            if request.turn == 0:
                return Read(f"{PACKAGE}/{name}.py")
            self.reviewed.append((name, request.results[0]))
            return Finish({"verdict": "approve", "findings": []})
        actions = [Write(*file) for file in files_of(name).items()]
        actions.append(Shell(f"sh {self.stray}; python -m pytest tests/test_{name}.py"))
        if request.turn < len(actions):
            return actions[request.turn]
        self.tested[name] = request.results[-1]
        return Finish({"status": "done", "summary": f"Add {name}()."})


@pytest.fixture
def project(shop):
    real_project.unpack(shop)
    shop.tasks(**{name: [BEFORE[name]] if name in BEFORE else [] for name in FUNCTIONS})
    return shop


@pytest.mark.parametrize(("kind", "reviews"), [("claude", 1), ("codex", 2), ("opencode", 0)])
def test_five_dependent_tasks_land_and_the_projects_suite_is_green(project, kind, reviews):
    """Only with claude does `init` set up from nothing, and is the whole suite the gate of each task."""
    if kind != "claude":
        real_project.seed_venvs(project)
    said = project.says("init", may_write=[".ai/crewline.yaml"])
    assert "test passed" in said, said
    settings = (project.root / ".ai" / "crewline.yaml").read_text()
    settings = re.sub(r"(?m)^backend: .*", f"backend: {kind}", settings)
    settings = settings.replace("review: auto", f"review: {REVIEWS[reviews]}")
    if kind == "claude":
        real_project.seed_venvs(project)
        project.says("clean")  # the workspace of `init` has the Python that was just replaced
    else:
        settings = settings.replace("-m pytest", f"-m pytest {real_project.only('lru', *FUNCTIONS)}")

    home = project.folder / "cli-home"
    own_settings = {
        "claude": ".claude/CLAUDE.md",
        "codex": ".codex/hooks.json",
        "opencode": "config/opencode/x",
    }
    (home / own_settings[kind]).parent.mkdir(parents=True)
    outside = [project.root / "stray", project.home / "stray", home / own_settings[kind]]
    # In a script, so that it is our sandbox that refuses, and not a CLI's own check of the command.
    (project.stage / "stray.sh").write_text(f"touch {' '.join(map(str, outside))}\n")
    crew = Crew(project.stage / "stray.sh")
    with ScriptedModel(crew) as model:
        entry = {"kind": kind, "env": model.env(kind, home)}
        project.commit({".ai/crewline.yaml": f"{settings}backends: {json.dumps({kind: entry})}\n"})
        run = project.run()

    assert (run.code, run.states) == (0, dict.fromkeys(FUNCTIONS, "done")), run
    assert "not accepted" not in run.log
    assert project.landed(run) == [f"Build {name}" for name in FUNCTIONS]
    assert [name for name, output in crew.tested.items() if "1 passed" in output] == list(FUNCTIONS)
    assert [output.count("Read-only file system") for output in crew.tested.values()] == [3] * 5
    assert not any(path.exists() for path in outside)
    read = [name for name, content in crew.reviewed if f"def {name}(cache)" in content]
    assert read == [name for name in FUNCTIONS for _ in range(reviews)]
    intended = [path for name in FUNCTIONS for path in (*files_of(name), f"tasks/{name}.md")]
    assert project.git("diff", "--name-only", "HEAD", run.branch).splitlines() == sorted(intended)

    passed = suite_in_a_clone(project, run.branch)
    assert {f"test_{name}" for name in FUNCTIONS} <= set(passed)
    assert len(passed) > 200
