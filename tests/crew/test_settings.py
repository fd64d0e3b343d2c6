import pytest

from crewline.crew.load import load_crew
from crewline.model.errors import BadInput
from crewline.model.settings import BackendSettings, Gate, Limits, McpServer

PROJECT = ".ai/crewline.yaml"
USER = "../config/crewline/crewline.yaml"


@pytest.fixture
def load(root, write):
    def load(text):
        write({PROJECT: text})
        return load_crew(root).settings

    return load


def test_the_built_in_crew_needs_no_file():
    crew = load_crew(None)
    assert {"tasks", "fix"} <= crew.workflows.keys()
    assert crew.roles["developer"].layer == "built-in"
    assert crew.settings.backend is None


def test_layers_merge_by_key(load, write):
    backends = "backends: {codex: {}, claude: {model: x}}"
    write({USER: "parallel: 5\nsetup: a\nlimits: {rounds: 3, idle_s: 9}\n" + backends})
    settings = load("setup:\nlimits: {rounds: 4}\nbackends: {claude: {run: mine}}")
    assert (settings.parallel, settings.setup) == (5, None)
    assert settings.limits == Limits(rounds=4, idle_s=9)
    assert settings.backends == {
        "codex": BackendSettings(kind="codex"),
        "claude": BackendSettings(kind="claude", run="mine"),
    }


def test_detection_fills_in_only_without_a_file(root, write, load):
    write({"go.mod": "module x", USER: "setup: mine"})
    settings = load_crew(root).settings
    assert (settings.setup, settings.gates) == ("mine", [Gate(name="test", run="go test ./...")])
    assert load("").gates == []


def test_the_default_backend(load, on_path):
    on_path("opencode", "codex")
    assert load("").backend == "codex"
    assert load("backends: {mine: {kind: command, run: x}}").backend == "mine"
    assert load("backends: {a: {kind: claude}, b: {kind: claude}}").backend == "codex"


def test_commands_and_variables_are_text_as_typed(load):
    settings = load(
        "gates: [{name: 1, run: true, fix: [sleep, 1.0, null]}]\n"
        "backends: {claude: {env: {PORT: 8000, Debug: no, KEY: }}}"
    )
    assert settings.gates == [Gate(name="1", run="true", fix=["sleep", "1.0", "null"])]
    assert settings.backends["claude"].env == {"PORT": "8000", "Debug": "no", "KEY": None}


def test_a_file_as_people_save_it(load):
    saved = (
        "\ufeff\r\nSandbox: None\r\nTiers:\r\n  Senior: {Model: Opus}\r\ngates:\r\nlimits:\r\nparallel:\r\n"
    )
    assert load(saved) == load("sandbox: none\ntiers: {senior: {model: Opus}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\ngate: []", '2: unknown key "gate". Did you mean "gates"'),
        ("limits:\n  round: 1", '2: unknown key "round". Did you mean "rounds"'),
        ("tiers:\n  senor: {}", '2: .*Did you mean "senior"'),
        ("- a", '1: .*"key: value"'),
        ("version: 2", '1: "version" can\'t be "2"'),
        ("\nparallel: 0", '2: "parallel" should be greater than 0'),
        ("parallel: many", '1: "parallel" should be a valid integer, not "many"'),
        ("limits: {timeout_s: nan}", '1: "timeout_s"'),
        ("gates: pytest", '1: "gates" takes a list'),
        ("gates:\n- pytest", '2: "gates" takes "key: value"'),
        ("gates:\n- name: a", '2: .*needs a value for "run"'),
        ("gates:\n- name: a\n  run: ' '", '3: "run" is an empty command'),
        ("gates:\n- {name: a, run: x}\n- {name: a, run: y}", '3: repeated gate name "a"'),
        ("setup: []", '1: "setup" is an empty command'),
        ("\nbackend: cluade", '2: unknown backend "cluade". Did you mean "claude"'),
        ("tiers:\n  senior:\n    backend: x", '3: unknown backend "x"'),
        ("backends:\n  a: {kind: command}", '2: .*needs "run"'),
        ("backends:\n  a: {run: x}", '2: .*needs a value for "kind"'),
        ("review:\n- code-reviewer\n- spec-reveiwer", '3: .*Did you mean "spec-reviewer"'),
        ("backends:\n  a: {kind: api}", '2: .*needs a "model"'),
        ("database: x", "1: .*must start with postgresql"),
        ("backends:\n  a: {kind: acp}", '2: .*needs "run"'),
    ],
)
def test_bad_settings(load, text, message):
    with pytest.raises(BadInput, match=f"^{PROJECT}:{message}"):
        load(text)


def test_an_error_names_the_layer_that_made_it(load, write):
    write({USER: "backend: gone"})
    with pytest.raises(BadInput, match=r"config/crewline/crewline\.yaml:1: unknown backend"):
        load("parallel: 1")


def test_yml_is_read_but_not_beside_yaml(root, write, load):
    write({".ai/crewline.yml": "parallel: 7"})
    assert load_crew(root).settings.parallel == 7
    with pytest.raises(BadInput, match="same name"):
        load("")


def test_a_servers_variables_are_filled_in_once():
    server = McpServer(run=["serve", "${A}", "$A"], env={"KEY": "${A}-${UNSET}"}).filled({"A": "${A}1"})
    assert (server.run, server.env) == (["serve", "${A}1", "$A"], {"KEY": "${A}1-${UNSET}"})
