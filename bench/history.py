"""Puts a repository's latest commits through `crewline prove`, and counts those blocked. See history.md.

The repository's tests run with no sandbox. Exits 1 if over 2% of the commits are blocked for another reason
than an old test that fails, a dropped test or a protected file.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Any

CREWLINE = str(Path(sys.executable).with_name("crewline"))
GATE = 'python -m pytest -q --junitxml="$CREWLINE_JUNIT"'
MOST_OTHER = 0.02


class Verdict(StrEnum):
    """A commit with several findings counts under the last that applies, so OTHER is never hidden."""

    PASSED = "passed"
    PROTECTED = "protected file"
    DROPPED = "dropped test"
    OLD_TEST = "old test fails"
    OTHER = "other"


def reason(finding: dict[str, Any]) -> Verdict:
    check, headline = finding["check"], finding["text"].splitlines()[0]
    if check == "the protected-file check":
        return Verdict.PROTECTED
    if check == "the inventory of tests" and finding["waivable"]:
        return Verdict.DROPPED
    # Not a gate that is red with no test named, nor a test that was red at the base already.
    if check == "the old-tests check" and "passed before this change" in headline:
        return Verdict.OLD_TEST
    return Verdict.OTHER


def verdict(proof: dict[str, Any]) -> Verdict:
    if proof["passed"]:
        return Verdict.PASSED
    return max(map(reason, proof["findings"]), key=list(Verdict).index, default=Verdict.OTHER)


def git(*words: str | Path) -> str:
    done = subprocess.run(["git", *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr.strip())
    return done.stdout


def prove(clone: Path, commit: str) -> dict[str, Any]:
    """A command that gives no verdict counts as blocking the commit."""
    command = [CREWLINE, "prove", commit, "--base", f"{commit}^", "--json"]
    done = subprocess.run(command, cwd=clone, input="", capture_output=True, text=True)
    if done.returncode in (0, 1) and done.stdout:
        return json.loads(done.stdout)
    text = (done.stderr + done.stdout).strip() or f"exit code {done.returncode}"
    return {"passed": False, "findings": [{"check": "crewline prove", "text": text}], "warnings": []}


def prepare(clone: Path, options: argparse.Namespace) -> list[str]:
    """Clones the repository, gives it settings, and returns the commits to prove."""
    git("clone", "--quiet", "--", options.repository, clone)
    settings = {
        "sandbox": "none",
        "setup": options.setup,
        "gates": [{"name": "tests", "run": options.gate}],
        "tolerate_base_failures": options.tolerate_base_failures,
    }
    (clone / ".ai").mkdir(exist_ok=True)
    (clone / ".ai/crewline.yaml").write_text(json.dumps(settings))
    which = ["--no-walk", *options.commit] if options.commit else [f"-{options.count}", "HEAD"]
    paths = [] if options.commit else [options.source]
    return git("-C", clone, "rev-list", "--no-merges", "--min-parents=1", *which, "--", *paths).split()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="its path; it is cloned, and never changed")
    parser.add_argument("--setup", help="the command that prepares a workspace")
    parser.add_argument("--gate", default=GATE, help="the command that runs the tests (default: %(default)s)")
    parser.add_argument("--count", type=int, default=25, help="how many commits (default: %(default)s)")
    parser.add_argument("--source", default="src", help="the folder that they touch (default: %(default)s)")
    parser.add_argument("--commit", action="append", help="prove this one instead; repeatable")
    parser.add_argument("--tolerate-base-failures", action="store_true", help="turn that setting on")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="keep each commit's JSON there")
    return parser.parse_args()


def main() -> None:
    options, counts = arguments(), Counter[Verdict]()
    with tempfile.TemporaryDirectory(prefix="crewline-history-") as folder:
        clone = Path(folder, "project")
        if not (commits := prepare(clone, options)):
            sys.exit(f"No commit to prove. Is the code in {options.source}/? If not, use --source.")
        for commit in commits:
            proof = prove(clone, commit)
            counts[verdict(proof)] += 1
            print(f"{commit[:8]}  {verdict(proof):14}  {proof.get('evidence') or ''}".rstrip(), flush=True)
            for line in [each["text"] for each in proof["findings"]] + proof["warnings"]:
                print(f"          {line.splitlines()[0][:200]}", flush=True)
            if options.save:
                options.save.mkdir(parents=True, exist_ok=True)
                (options.save / f"{commit}.json").write_text(json.dumps(proof, indent=2))
    blocked = len(commits) - counts[Verdict.PASSED]
    print(f"\nBlocked: {blocked} of {len(commits)} ({blocked / len(commits):.0%})")
    print(", ".join(f"{each}: {counts[each]}" for each in Verdict))
    sys.exit(counts[Verdict.OTHER] > MOST_OTHER * len(commits))


if __name__ == "__main__":
    main()
