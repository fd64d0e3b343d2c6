"""Landing that fails for a reason other than a conflict, and signing."""

import re
import subprocess

import pytest
from harness import need

slow = pytest.mark.slow


def assert_not_landed(shop, run, cause):
    assert (run.code, shop.git("rev-parse", run.branch)) == (3, shop.git("rev-parse", "trunk")), run
    assert run.task("a")["state"] != "done" and run.task("a")["commit"] is None
    assert cause in run.item["text"]
    assert shop.read(re.search(r"refs/crewline/\S+\w", run.item["text"])[0], "a.txt") == "a"


def assert_resume_lands_it(shop):
    run = shop.resume()
    assert (run.code, shop.landed(run), len(shop.calls())) == (0, ["Build a"], 1), run
    return run


@pytest.fixture
def approved(shop):
    """A run that has only its landing left."""
    shop.tasks(a={"mode": "hitl"})
    run = shop.run()
    shop.says("approve", run.run)
    shop.resume()
    shop.says("approve", run.run)
    return run


@slow
def test_a_locked_ref_keeps_the_work_until_resume(shop, approved):
    lock = shop.root / ".git" / "refs" / "heads" / f"{approved.branch}.lock"
    lock.touch()
    assert_not_landed(shop, shop.resume(), lock.name)
    assert_not_landed(shop, shop.resume(), lock.name)
    lock.unlink()
    shop.says("clean")
    shop.git("gc", "--prune=now")
    assert_resume_lands_it(shop)


@slow
@pytest.mark.parametrize("linked", [False, True], ids=["here", "in a linked worktree"])
def test_a_branch_that_the_user_has_checked_out_is_not_moved(shop, approved, linked):
    place = shop.folder / "linked" if linked else shop.root
    shop.git(*(["worktree", "add", str(place)] if linked else ["switch"]), approved.branch)
    assert_not_landed(shop, shop.resume(), f"checked out in {place}")
    shop.git("switch", "--detach", cwd=place)
    assert_resume_lands_it(shop)


@pytest.fixture
def signing(shop):
    shop.tasks(a=[])
    key = shop.home / "key"
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (shop.home / "signers").write_text(f"ada@example.com {key.with_suffix('.pub').read_text()}")
    shop.git("config", "gpg.ssh.allowedSignersFile", str(shop.home / "signers"))
    shop.git("config", "gpg.format", "ssh")
    shop.git("config", "user.signingKey", str(key))
    shop.git("config", "--global", "commit.gpgSign", "true")
    return shop


@slow
@pytest.mark.end_to_end
def test_each_landed_commit_is_signed(signing):
    signing.tasks(b=[])
    run = signing.run()
    assert signing.git("log", "--format=%G?", f"HEAD..{run.branch}").split() == ["G", "G"]
    assert "a test commit was signed" in signing.says("doctor")


@slow
@pytest.mark.parametrize(
    ("signer", "cause"),
    [("echo 'no card' >&2; exit 1", "no card"), ("exec sleep 600", "no answer")],
    ids=["fails", "hangs"],
)
def test_a_broken_signer_stops_the_run_and_nothing_lands_unsigned(signing, signer, cause):
    program = signing.home / "signer"
    program.write_text(f"#!/bin/sh\n{signer}\n")
    program.chmod(0o755)
    signing.git("config", "gpg.ssh.program", str(program))
    assert_not_landed(signing, signing.run(), cause)
    signing.git("config", "--unset", "gpg.ssh.program")
    signing.git("verify-commit", assert_resume_lands_it(signing).branch)
