"""A stored run as text files: how it is saved from a shop, put back into one, and driven to its end.

run.json        The settings, the agent's script, the forge's state, and what the release showed and did.
journal.sql     The journal without its blobs.
blobs.txt       The blobs, which repeat each other a lot: one JSON object, as xz in base64.
repository.txt  The git history, for `git fast-import`. forge.txt is the same for the forge's repository.

Paths and the forge's address are stored as placeholders. Blobs keep their ids, since keys are made from them.
"""

import base64
import contextlib
import json
import lzma
import sqlite3
import subprocess
import sys
import zlib

import fake_github
from harness import AGENT

_SETTINGS = ".ai/crewline.yaml"
_LOOSE = "refs/loose/"
_FORGE_WRITES = ("_create", "_update", "_merge", "_add_")


def enter(shop):
    """Moves the shop to an empty repository, since its own has this machine's paths in its first commit."""
    shop.root = shop.folder / "stored"
    shop.git("init", "-q", "-b", "trunk", str(shop.root), cwd=shop.folder)
    shop.env["STAGE"] = str(shop.stage)
    (shop.stage / "effects").touch()


@contextlib.contextmanager
def forge(shop):
    with fake_github.running(shop.folder) as hub:
        shop.git("remote", "add", "origin", str(hub.bare))
        shop.env["CREWLINE_FORGE_TOKEN"] = fake_github.TOKEN
        yield hub


def _places(shop, hub):
    places = {"@PYTHON@": sys.executable, "@AGENT@": str(AGENT), "@FOLDER@": str(shop.folder)}
    return places | ({"@FORGE@": hub.url} if hub else {})


def _journal(shop):
    return contextlib.closing(sqlite3.connect(shop.root / ".git/crewline/journal.sqlite"))


def events(shop, type_):
    with _journal(shop) as journal:
        rows = journal.execute("SELECT data FROM events WHERE type = ? ORDER BY seq", [type_])
        return [json.loads(data) for (data,) in rows]


def effects(shop):
    return (shop.stage / "effects").read_text().splitlines()


def save(shop, hub, folder, clean):
    """Each text goes through `clean` before it is stored."""

    def portable(text):
        for placeholder, place in _places(shop, hub).items():
            text = text.replace(place, placeholder)
        return clean(text)

    with _journal(shop) as journal:
        blobs = {id_: zlib.decompress(data).decode() for id_, data in journal.execute("SELECT * FROM blobs")}
        statements = [each for each in journal.iterdump() if not each.startswith('INSERT INTO "blobs"')]
    about = {
        "settings": json.loads((shop.root / _SETTINGS).read_text()),
        "script": json.loads((shop.stage / "script.json").read_text()),
        "effects": effects(shop),
        "forge": hub and _forge_state(hub),
        "status": shop.status().document,
    }
    files = {
        "run.json": json.dumps(about, indent=1),
        "journal.sql": "\n".join(statements) + "\n",
        "repository.txt": _export(shop, shop.root),
        **({"forge.txt": _export(shop, hub.bare)} if hub else {}),
    }
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(portable(text))
    (folder / "blobs.txt").write_bytes(
        base64.encodebytes(lzma.compress(portable(json.dumps(blobs)).encode()))
    )


def _export(shop, repository):
    """With the commits that only the journal names."""
    for line in shop.git("fsck", "--no-reflogs", "--no-progress", cwd=repository).splitlines():
        if line.startswith("dangling commit "):
            commit = line.split()[-1]
            shop.git("update-ref", _LOOSE + commit, commit, cwd=repository)
    return shop.git("fast-export", "--all", cwd=repository) + "\n"


def import_history(shop, repository, file):
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=file.read_bytes(), cwd=repository, env=shop.env, check=True
    )
    for ref in shop.git("for-each-ref", "--format=%(refname)", _LOOSE, cwd=repository).split():
        shop.git("update-ref", "-d", ref, cwd=repository)


def _forge_state(hub):
    return {
        "issues": {number: issue | {"user": issue["user"]["login"]} for number, issue in hub.issues.items()},
        "comments": {
            number: [each["body"] for each in all_] for number, all_ in hub.comments.items() if all_
        },
        "pulls": hub.pulls,
        "labels": sorted(hub.labels),
    }


def _restore_forge(hub, state):
    for number, issue in state["issues"].items():
        hub.issues[int(number)] = issue | {"user": fake_github.user(issue["user"])}
    for number, bodies in state["comments"].items():
        for body in bodies:
            hub.add_comment(int(number), body)
    hub.pulls |= {int(number): pull for number, pull in state["pulls"].items()}
    hub.labels |= set(state["labels"])


@contextlib.contextmanager
def restored(shop, folder):
    """Gives the content of run.json, and the forge if the run has one. No workspace is brought back."""
    enter(shop)
    with forge(shop) if (folder / "forge.txt").exists() else contextlib.nullcontext() as hub:

        def local(text):
            for placeholder, place in _places(shop, hub).items():
                text = text.replace(placeholder, place)
            return text

        about = json.loads(local((folder / "run.json").read_text()))
        import_history(shop, shop.root, folder / "repository.txt")
        shop.git("reset", "-q", "--hard")
        shop.write({_SETTINGS: json.dumps(about["settings"])})
        for role, moves in about["script"].items():
            shop.script(role, moves)
        (shop.stage / "effects").write_text("".join(f"{line}\n" for line in about["effects"]))
        blobs = json.loads(
            local(lzma.decompress(base64.b64decode((folder / "blobs.txt").read_text())).decode())
        )
        (shop.root / ".git/crewline").mkdir()
        with _journal(shop) as journal:
            journal.executescript(local((folder / "journal.sql").read_text()))
            rows = [(id_, zlib.compress(text.encode())) for id_, text in blobs.items()]
            journal.executemany("INSERT INTO blobs VALUES (?, ?)", rows)
            journal.commit()
            journal.execute("PRAGMA journal_mode=WAL")
        if hub:
            import_history(shop, hub.bare, folder / "forge.txt")
            _restore_forge(hub, about["forge"])
        yield about, hub


def settle(shop, run):
    """Says yes to all that waits, and resumes."""
    options = []
    for item in run.waiting:
        match item["kind"]:
            case "budget":
                options = ["--budget", "100"]
            case "question" | "stuck":
                shop.says("answer", run.run, item["id"], "Go on")
            case kind:
                shop.says("approve", run.run, item["id"], *(["--waive"] if kind == "waiver" else []))
    return shop.resume(*options)


def finish(shop, hub):
    """Resumes with nothing decided, then says yes until the run ends. Gives all that came of it."""
    stored = {item["id"] for item in shop.status().waiting}
    run, asked = shop.resume(), []
    still_waiting = sorted(stored & {item["id"] for item in run.waiting})
    while run.state == "waiting":
        assert run.waiting and len(asked) < 50, run
        asked += sorted(f"{item['kind']} for {item['task'] or 'the run'}" for item in run.waiting)
        run = settle(shop, run)
    assert run.state == "done", run
    return {
        "still_waiting": still_waiting,
        "asked": asked,
        "calls": sorted(f"{c['role']} #{c['attempt']} for {c['task'] or 'the run'}" for c in shop.calls()),
        "tasks": {task["id"]: f"{task['state']}, {task['evidence']}" for task in run.tasks},
        "commits": sorted(shop.landed(run)),
        "tree": shop.git("rev-parse", f"{run.branch}^{{tree}}"),
        "cost_usd": run.cost_usd,
        "effects": effects(shop),
        "forge_writes": hub and [name for name in hub.calls if any(word in name for word in _FORGE_WRITES)],
        "issues": hub and [f"{issue['title']}: {issue['state']}" for issue in hub.issues.values()],
    }
