"""Who gets which variable, and where a secret's value may not turn up."""

import json
import sqlite3
import zlib
from contextlib import closing

import pytest

from crewline.model import secrets
from crewline.model.settings import BackendSettings
from crewline.sandbox import clouds

VALUES = {
    "GH_TOKEN": "forge-dummy-0001",
    "OPENAI_API_KEY": "model-dummy-0003",
    "AWS_BEARER_TOKEN_BEDROCK": "model-dummy-0002",
    "SHOP_PASSWORD": 'shop"dummy\\0004',
}
IN_BACKEND, IN_FILE = "backend-dummy-0005", "file-dummy-0006"


def record(shop):
    """All that the journal and the transcripts hold."""
    folder = shop.root / ".git" / "crewline"
    with closing(sqlite3.connect(folder / "journal.sqlite")) as db:
        texts = [zlib.decompress(data).decode() for (data,) in db.execute("SELECT data FROM blobs")]
        texts += [data for (data,) in db.execute("SELECT data FROM events")]
    return "\n".join(texts + [file.read_text() for file in folder.rglob("*.log")])


@pytest.mark.slow
@pytest.mark.end_to_end
def test_each_job_gets_its_own_secrets_and_the_record_contains_none(shop):
    shop.env |= VALUES
    backends = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]
    backends["scripted"]["env"] = {"GATEWAY": IN_BACKEND}
    gate = f"env | sed 's/^/gate:/'; cat .env; grep -q {IN_FILE} .env"
    shop.commit({".gitignore": ".env\n.ai/\n", ".ai/crewline.yaml": None})
    shop.settings(backends=backends, carry=[".env"], gates=[{"name": "check", "run": gate}])
    shop.write({".env": f"export STRIPE_KEY='{IN_FILE}' # for tests\nDB_PASSWORD=postgres\n"})
    done = {"status": "done", "summary": f"Used {IN_FILE} and {IN_BACKEND} on postgres."}
    asks = {"sh": "env; cat .env", "result": {"status": "blocked", "question": f"Is {IN_FILE} right?"}}
    shop.script("developer", fix=[asks, {"sh": f"env | tee {shop.stage}/env; touch a", "result": done}])

    waiting = shop.run("fix", f"Use {VALUES['OPENAI_API_KEY']}")
    assert waiting.item["text"] == "Is [secret:STRIPE_KEY] right?"
    shop.says("answer", waiting.run, f"No, {VALUES['GH_TOKEN']}")
    run = shop.resume()
    assert (run.code, run.warnings) == (0, []), run

    given = dict(line.split("=", 1) for line in (shop.stage / "env").read_text().splitlines())
    assert given.keys() & VALUES.keys() == {"OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK", "SHOP_PASSWORD"}
    assert given["GATEWAY"] == IN_BACKEND
    kept, message = record(shop), shop.git("log", "-1", "--format=%B", run.branch)
    assert [name for name in VALUES if f"gate:{name}=" in kept] == ["SHOP_PASSWORD"]
    assert "Used [secret:STRIPE_KEY] and [secret:GATEWAY] on postgres." in message
    assert "dummy" not in kept + message + run.log + waiting.log + json.dumps(shop.calls())


@pytest.mark.slow
def test_a_known_secret_in_new_code_is_blocked_unless_the_base_has_it_too(shop):
    shop.env |= {"MAIL_PASSWORD": "mail-dummy-0007", "DB_PASSWORD": "local-dummy-0008"}
    shop.commit({"compose.yaml": "password: local-dummy-0008\n"})
    shop.script("developer", fix=[{"write": {"a.py": "db = 'local-dummy-0008'\nmail = 'mail-dummy-0007'\n"}}])
    run = shop.run("fix", "Add a")
    assert "secret was added, at a.py:2." in run.item["text"]
    assert "mail = 'mail-dummy-0007'" in shop.says("diff", run.run, "fix")


@pytest.mark.slow
def test_no_job_inherits_the_marks_of_an_agent_that_started_crewline(shop):
    marks = ("CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "CURSOR_AGENT")
    shop.env |= dict.fromkeys((*marks, "CLAUDE_CODE_USE_BEDROCK"), "1")
    look = f"env | cut -d= -f1 >> {shop.stage}/names"
    shop.settings(setup=look, gates=[{"name": "look", "run": look}])
    shop.script("developer", fix=[{"sh": f"{look}; touch a"}])
    assert shop.run("fix", "Add a").code == 0
    names = set((shop.stage / "names").read_text().split())
    assert "CLAUDE_CODE_USE_BEDROCK" in names and not names & set(marks)


@pytest.mark.parametrize(
    ("backend", "env", "files", "used"),
    [
        ({"kind": "claude"}, {"AWS_PROFILE": "mine"}, {}, []),
        ({"kind": "claude"}, {"CLAUDE_CODE_USE_BEDROCK": "1"}, {}, ["aws"]),
        ({"kind": "claude"}, {"CLAUDE_CODE_USE_BEDROCK": "0"}, {}, []),
        ({"kind": "codex"}, {"CLAUDE_CODE_USE_BEDROCK": "1"}, {}, []),
        (
            {"kind": "claude"},
            {},
            {".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}'},
            ["google"],
        ),
        ({"kind": "codex"}, {}, {".codex/config.toml": 'model_provider = "azure"'}, ["azure"]),
        (
            {"kind": "opencode"},
            {},
            {".config/opencode/opencode.json": '{"model": "amazon-bedrock/a"}'},
            ["aws"],
        ),
        ({"kind": "api", "model": "google-vertex:a"}, {}, {}, ["google"]),
        ({"kind": "command", "env": {"KUBECONFIG": "/a", "AWS_PROFILE": None}}, {}, {}, ["kube"]),
    ],
)
def test_which_clouds_a_backend_uses(tmp_path, backend, env, files, used):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    keys = {
        "AWS_SESSION_TOKEN": "aws",
        "GOOGLE_OAUTH_ACCESS_TOKEN": "google",
        "AZURE_CLIENT_SECRET": "azure",
        "KUBE_TOKEN": "kube",
    }
    unused = clouds.unused(BackendSettings(**backend), None, env | {"HOME": str(tmp_path)})
    assert list(clouds.without(unused, keys).values()) == used


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    """What a test teaches this process must not outlast it."""
    monkeypatch.setattr(secrets, "_names", {})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_PASSWORD", "postgres"),
        ("TOKEN", "abc1"),
        ("MAX_TOKENS", "100000000"),
        ("SECRET_FILE", "/run/secrets/db"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/ada/key.json"),
        ("BASE_URL", "http://127.0.0.1:8000/v1"),
        ("DJANGO_SETTINGS_MODULE", "shop.settings.development"),
        ("APP_NAME", "The little shop"),
        ("MAIL_FROM", "hello@shop.example.com"),
    ],
)
def test_an_ordinary_value_is_left_alone(name, value):
    secrets.learn({name: value}, private=True)
    assert secrets.mask(value) == value


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("AWS_SECRET_ACCESS_KEY", "/dummy0dummy1dummy2dummy3/x", "/dummy0dummy1dummy2dummy3/x"),
        ("DATABASE_URL", "mysql://ada:dummy-pass@db/shop", "dummy-pass"),
        ("CONFIG", '{"options": {"apiKey": "dummy-key-1"}}', "dummy-key-1"),
        ("HEADERS", "Authorization: Bearer dummy-key-2", "dummy-key-2"),
        ("SIGNING_KEY", "--- start\ndummy0dummy1dummy2dummy3\n--- end", "dummy0dummy1dummy2dummy3"),
    ],
)
def test_a_secret_is_found_inside_a_longer_value(name, value, secret):
    secrets.learn({name: value})
    assert secrets.mask(f"<{secret}>") == f"<[secret:{name}]>"


def test_json_stays_json_where_a_secret_starts_inside_an_escape():
    secrets.learn({"TOKEN": "nothing-2-see"})
    masked = secrets.mask_document(json.dumps(["\nothing-2-see", "nothing-2-see"]))
    assert json.loads(masked) == ["\nothing-2-see", "[secret:TOKEN]"]
