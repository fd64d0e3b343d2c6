"""`doctor`'s job in the sandbox, and its report."""

import shutil

import pytest
from harness import need

pytestmark = pytest.mark.slow
SECRETS = ("hunter2x9", "swordfish", "Zq81LmPw77Kd", "sk-4eC39HqLyjWDarjtT1zd")


def programs(shop, **scripts):
    """Makes PATH hold git, the shell's tools and these scripts, and so no agent CLI of this machine."""
    (folder := shop.stage / "bin").mkdir()
    for name in ("git", "sh", "rm", "mktemp"):
        (folder / name).symlink_to(need(name))
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    shop.env["PATH"] = str(folder)


@pytest.mark.ordinary_user
def test_it_runs_a_job_in_the_sandbox_and_keeps_what_setup_made(shop):
    need("bwrap")
    shop.settings(sandbox="require", setup="touch made.ignored")
    assert shop.run("fix", "Greet").state
    made = [file for file in shop.home.rglob("made.ignored") if "gate-1" in file.parts]
    assert "a trial job passed" in shop.says("doctor")
    assert made and all(file.exists() for file in made)


@pytest.mark.parametrize(
    ("for_a_job", "cause"),
    [
        ("echo 'bwrap: Unknown option' >&2; exit 1", "bwrap: Unknown option"),
        ("echo 'no room' >&2; exit 9", "a job failed inside it: no room"),
        (
            'while [ "$1" != -- ]; do shift; done; shift; unset TMPDIR; exec "$@"',
            "could write outside its workspace",
        ),
    ],
)
def test_a_sandbox_that_starts_and_does_not_work_is_a_problem(shop, for_a_job, cause):
    programs(shop, bwrap=f'case "$*" in *fresh-1*) {for_a_job};; esac; exec {need("bwrap")} "$@"')
    shop.settings(sandbox="auto")
    assert cause in shop.says("doctor", code=1)


def test_with_no_sandbox_it_gives_the_remedy(shop):
    programs(shop)
    shop.settings(sandbox="auto")
    assert "bubblewrap" in shop.says("doctor")


def report(shop, **options):
    said = shop.says("doctor", "--report", **options)
    assert not [each for each in (*SECRETS, str(shop.home), str(shop.root)) if each in said], said
    assert "- crewline 0." in said and "- git: 2." in said and "## Latest crash" in said
    return said


def test_the_report_has_versions_findings_and_the_latest_run_and_no_secret(shop):
    programs(shop, claude='echo "9.8.7 (Claude Code) $ANTHROPIC_API_KEY"')
    shop.env["ANTHROPIC_API_KEY"] = SECRETS[3]
    shop.write({".ai/workflows/asks.yaml": "steps:\n  - id: sign\n    approve: Is it swordfish?\n"})
    shop.run("asks")
    shop.settings(
        setup=["login", "--password", "swordfish"],
        gates=[{"name": "check", "run": "DB=swordfish check hunter2x9"}],
        notify="json://127.0.0.1:1/Zq81LmPw77Kd",
        backends={
            "mine": {"kind": "command", "run": ["no-such-agent", "swordfish"], "env": {"A": "hunter2x9"}}
        },
    )
    (state := shop.home / ".local/state/crewline").mkdir(parents=True, exist_ok=True)
    frame = f'  File "{shop.home}/crewline/runs/drive.py", line 7, in drive\n    swordfish()\n'
    (state / "crash.log").write_text(f"Traceback (most recent call last):\n{frame}KeyError: 'swordfish'\n")
    said = report(shop)
    for fact in ("claude: 9.8.7", "codex: not on PATH", "problem: backend", "waits: approval", "KeyError"):
        assert fact in said
    assert "runs/drive.py:7 in drive" in said and "ok: gates: check: (a command)" in said


@pytest.mark.parametrize(
    "text",
    [
        "notify: [json://127.0.0.1:1/Zq81LmPw77Kd\nsetup: 'swordfish",
        "parallel: swordfish",
        "notify: {swordfish: hunter2x9}",
        "setup: *swordfish",
        "setup: !swordfish hunter2x9",
        "backends: {a: {kind: command, env: {KEY: hunter2x9, KEY: swordfish}}}",
        "database: mysql://me:swordfish@127.0.0.1:1/db",
    ],
)
def test_the_report_names_broken_settings_without_quoting_them(shop, text):
    programs(shop)
    shop.write({".ai/crewline.yaml": text})
    assert "problem: crew: .ai/crewline.yaml:" in report(shop)


def test_the_report_needs_no_sound_repository(shop):
    programs(shop)
    assert "problem: repository" in report(shop, cwd=shop.stage)
    shutil.copytree(shop.root, broken := shop.folder / "broken")
    (broken / ".git/crewline").mkdir()
    (broken / ".git/crewline/journal.sqlite").write_text("not a database")
    assert "## Latest run\n- can't be read" in report(shop, cwd=broken)
    (broken / ".git/config").write_text("[swordfish")
    assert "problem: repository" in report(shop, cwd=broken)
