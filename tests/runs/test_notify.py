"""`notify`, as a command and as Apprise URLs."""

import contextlib
import json
import sqlite3
import sys
import zlib
from types import SimpleNamespace

import pytest
from loopback import serving

pytestmark = pytest.mark.slow
TOKEN = "k3Jx9QpL2vTz"
ASKS = "steps:\n  - id: sign\n    approve: Ship $(it)?\n"


def test_each_event_is_told_once_across_resumes(shop):
    log = shop.stage / "told"
    shop.settings(notify=f'cat >> {log}; echo "$CREWLINE_EVENT $PWD $CREWLINE_MESSAGE" >> {log}.short')
    shop.write({".ai/workflows/asks.yaml": ASKS})
    waiting = shop.run("asks")
    shop.resume()
    shop.says("approve", waiting.run)
    assert shop.resume().warnings == waiting.warnings
    shop.resume()
    by_yes = shop.run("asks", "--yes")
    told = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["run"], each["event"], each["item"]) for each in told] == [
        (waiting.run, "waiting", waiting.item),
        (waiting.run, "done", None),
        (by_yes.run, "done", None),
    ]
    first = (shop.stage / "told.short").read_text().splitlines()[0]
    assert first == f"waiting {shop.root} Run {waiting.run} waits: Ship $(it)?"


@pytest.mark.parametrize(
    ("command", "warning"),
    [("echo no mail; exit 7", "exited with 7. no mail"), ("sleep 60", "was stopped after 1 s")],
)
@pytest.mark.end_to_end
def test_its_failure_is_only_a_warning(shop, command, warning):
    shop.settings(notify=command, limits={"gate_timeout_s": 1})
    shop.write({".ai/workflows/asks.yaml": ASKS})
    done = shop.run("asks", "--yes")
    assert done.code == 0 and f"the notify command {warning}" in done.warnings


@pytest.fixture
def phone():
    """A service on loopback, which refuses the path /refused."""
    got = []

    def answer(request):
        got.append((request.path, request.body["message"]))
        return (401 if request.path.startswith("/refused") else 200), {}, {}

    with serving(answer) as address:
        yield SimpleNamespace(url=address.replace("http", "json"), got=got)


def kept(shop):
    """All that crewline has stored, with the blobs unpacked."""
    folders = (shop.root / ".git" / "crewline", shop.home / ".local")
    stored = [file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file()]
    with contextlib.closing(sqlite3.connect(folders[0] / "journal.sqlite")) as journal:
        stored += [zlib.decompress(data) for (data,) in journal.execute("select data from blobs")]
    return b"".join(stored).decode(errors="replace")


def test_a_question_reaches_each_url_and_no_token_is_kept(shop, phone):
    urls = [f"{phone.url}/refused/{TOKEN}", f"{phone.url}/${{CREWLINE_NOTIFY_TOKEN}}"]
    shop.env["CREWLINE_NOTIFY_TOKEN"] = "other-" + TOKEN
    gate = {"name": "check", "run": f"env; cat {shop.stage}/urls"}
    (shop.stage / "urls").write_text(urls[0])
    shop.settings(notify=urls, gates=[gate])
    question = {"result": {"status": "blocked", "question": "Which colour?\nRed or <b>?"}}
    shop.script("developer", fix=[question, {"write": {"red": "red"}}])
    run = shop.run("fix", "Paint")
    message = f"Run {run.run} waits: {run.item['text']}\n\nSee it: crewline show {run.run} {run.item['id']}"
    assert phone.got == [(f"/refused/{TOKEN}", message), (f"/other-{TOKEN}", message)]
    assert "Red or <b>?" in message and "Which colour?" in shop.says("show", run.run, run.item["id"])
    assert "the notification failed. Not delivered to URL 1 (json://), which answered 401." in run.warnings

    shop.settings(notify=f"{phone.url}/new-{TOKEN}", gates=[gate])
    (shop.stage / "urls").write_text("")
    shop.says("answer", run.run, "Red")
    done = shop.resume()
    assert phone.got[2:] == [(f"/new-{TOKEN}", f"Run {run.run} has ended: done")]
    assert "differs" not in done.log
    stored = kept(shop)
    assert "[secret:NOTIFY_SECRET]" in stored and TOKEN not in stored + run.log + done.log


def test_the_url_can_be_in_the_users_own_settings(shop, phone):
    (own := shop.home / ".config/crewline").mkdir(parents=True)
    (own / "crewline.yaml").write_text(f"notify: {phone.url}/{TOKEN}\n")
    shop.commit({".ai/workflows/asks.yaml": ASKS})
    assert shop.run("asks").warnings == [] and len(phone.got) == 1
    (own / "crewline.yaml").write_text("")
    shop.says("approve", shop.status().run)
    assert "no longer have a URL" in shop.resume().warnings[0]


@pytest.mark.parametrize(
    ("notify", "cause"),
    [
        (f"nosuch://{TOKEN}", "can't use URL 1 (nosuch://)"),
        (["json://127.0.0.1:1", TOKEN], "can't use URL 2 (with no scheme)"),
        (f"json://127.0.0.1:1/{TOKEN}/${{UNSET}}", "UNSET, which is not set"),
        (f"json://127.0.0.1:1/{TOKEN}", "crewline[notify]"),
    ],
)
def test_what_could_not_be_sent_is_said_before_the_run(shop, monkeypatch, notify, cause):
    if cause == "crewline[notify]":
        monkeypatch.setitem(sys.modules, "apprise", None)
    shop.settings(notify=notify)
    for said in (shop.says("run", "fix", "Greet", code=2), shop.says("doctor", code=1)):
        assert cause in said and TOKEN not in said
    assert "no run" in shop.says("status", code=2)


def test_doctor_says_who_else_can_read_the_token(shop, phone):
    shop.env["PHONE"] = TOKEN
    shop.settings(notify=[f"{phone.url}/{TOKEN}", f"{phone.url}/${{PHONE}}"])
    shop.commit()
    said = shop.says("doctor")
    assert "is committed" in said and "inherit PHONE" in said and TOKEN not in said and not phone.got


def test_a_command_with_a_url_among_its_words_is_still_a_command(shop):
    shop.settings(notify=["sh", "-c", f'echo "$0" > {shop.stage}/told', "json://127.0.0.1:1"])
    shop.write({".ai/workflows/asks.yaml": ASKS})
    assert shop.run("asks").code == 3
    assert (shop.stage / "told").read_text() == "json://127.0.0.1:1\n"
