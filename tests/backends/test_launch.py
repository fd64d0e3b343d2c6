import json

import pytest
from clis import KINDS

from crewline.backends.grants import grant
from crewline.backends.instructions import gather_instructions
from crewline.backends.table import BACKENDS
from crewline.model.calls import Access
from crewline.model.errors import BadInput
from crewline.model.settings import BackendKind, BackendSettings


@pytest.fixture
def env(tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    for kind in KINDS:
        (folder / kind).touch(0o755)
    return {"PATH": str(folder), "HOME": str(tmp_path)}


def test_every_kind_has_a_backend():
    assert set(BACKENDS) == set(BackendKind)


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_cli_says_how_to_install_it(kind, tmp_path):
    with pytest.raises(BadInput, match="npm install"):
        BACKENDS[kind].check(BackendSettings(kind=kind), {"PATH": str(tmp_path)})


@pytest.mark.parametrize("kind", KINDS)
def test_no_argument_needs_quoting(kind, make_job, env, tmp_path):
    workspace, out = tmp_path / "a b" / "work", tmp_path / "a b" / "out"
    workspace.mkdir(parents=True)
    out.mkdir()
    (workspace / "AGENTS.md").write_text("Be brief.")
    job = make_job(kind, access=Access.EDIT, commands=['a "b" & c'])
    program, *arguments = BACKENDS[kind].launch(job, 'a "b" & c', workspace, out, env).command
    assert program == f"{env['PATH']}/{kind}"
    assert not set(' "&|<>^%()') & set("".join(arguments))


def test_run_replaces_the_executable(make_job, env, tmp_path):
    program = f"{env['PATH']}/codex"
    for run, expected in [
        (program, [program]),
        ("codex -x", [program, "-x"]),
        (["codex", "-x"], [program, "-x"]),
    ]:
        command = BACKENDS["claude"].launch(make_job("claude", run), "", tmp_path, tmp_path, env).command
        assert command[: command.index("--print")] == expected


def test_a_key_beside_a_subscription_is_pointed_out(env, tmp_path):
    def notices(**variables):
        return BACKENDS["claude"].check(BackendSettings(kind="claude"), env | variables)

    assert notices(ANTHROPIC_API_KEY="dummy") == []
    (tmp_path / ".claude.json").write_text('{"oauthAccount": {"emailAddress": "a@example.com"}}')
    assert notices() == []
    [notice] = notices(ANTHROPIC_API_KEY="dummy")
    assert "env: {ANTHROPIC_API_KEY: null}" in notice


def test_the_users_opencode_config_is_kept(make_job, env, tmp_path):
    own = '{"url": "http://x/*,}*/", // mine\n "agent": {"mine": {},}, /* too */ "instructions": ["a.md"]}'
    (tmp_path / "AGENTS.md").write_text("Be brief.")
    env["OPENCODE_CONFIG_CONTENT"] = own
    launch = BACKENDS["opencode"].launch(make_job("opencode"), "", tmp_path, tmp_path, env)
    config = json.loads(launch.env["OPENCODE_CONFIG_CONTENT"])
    assert (config["url"], list(config["agent"])) == ("http://x/*,}*/", ["mine", "crewline"])
    assert config["instructions"] == ["a.md", str(tmp_path / "instructions.md")]
    with pytest.raises(BadInput, match="OPENCODE_CONFIG_CONTENT"):
        BACKENDS["opencode"].check(BackendSettings(kind="opencode"), env | {"OPENCODE_CONFIG_CONTENT": "{"})


def test_links_out_of_the_workspace_are_not_followed(make_job, env, tmp_path):
    workspace, own = tmp_path / "work", tmp_path / "own" / "plugins" / "p.js"
    workspace.mkdir()
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    (workspace / "AGENTS.md").symlink_to(own)
    (workspace / ".opencode").symlink_to(tmp_path / "own")
    assert gather_instructions(workspace, tmp_path) is None
    BACKENDS["opencode"].launch(make_job("opencode"), "", workspace, tmp_path, env)
    assert own.exists()
    assert not (workspace / ".opencode").exists()


def test_each_cli_knows_only_its_own_models():
    models = {"claude": "opus", "codex": "gpt-6", "opencode": "anthropic/claude-opus-5"}
    for kind, own in models.items():
        assert [model for model in [*models.values(), "inherit"] if BACKENDS[kind].knows(model)] == [own]


@pytest.mark.parametrize(
    ("command", "allowed", "not_allowed"),
    [
        ('python -m pytest -q --junitxml "$X"', "python -m pytest", "python"),
        ("ruff check . && mypy 2>&1", "mypy", "ruff"),
        ('sh -c "$TESTS"', "sh -c", "sh"),
        (["grep", "a;b", "."], "grep 'a;b'", "grep"),
    ],
)
def test_a_gate_may_be_run_with_other_options(make_job, command, allowed, not_allowed):
    commands = grant(make_job("claude", access=Access.EDIT, commands=[command])).commands
    assert allowed in commands
    assert not_allowed not in commands


def test_a_roles_tools_only_narrow(make_job):
    def granted(access):
        tools = ["Write", "Bash(git diff:*)", "Bash(curl *)", "mcp__x"]
        found = grant(make_job("claude", access=access, tools=tools, commands=["make"]))
        return found.tools, found.commands

    assert granted(Access.READ) == (("Read",), ())
    assert granted(Access.EDIT) == (("Read", "Write", "Bash"), ("git diff",))
    assert granted(Access.FULL) == (("Read", "Write", "Bash"), ("git diff", "curl"))
