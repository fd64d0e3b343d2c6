"""Compares two versions of the proof on real commits that change both code and tests. See strength.md.

The repository's tests run with no sandbox. Prints a line of JSON for each commit; `--sum` adds them up.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from history import CREWLINE, git
from stripping import without_assertions

from crewline.git.patches import read_patch

CRITICAL = "---\ntier: critical\n---\n# The commit\n"


def commits_of(clone: Path, options: argparse.Namespace) -> list[str]:
    def touching(path: str) -> list[str]:
        listing = ("rev-list", "--no-merges", "--min-parents=1", "--full-history", "HEAD", "--", path)
        return git("-C", clone, *listing).split()

    with_tests = set(touching(options.tests))
    return [each for each in touching(options.source) if each in with_tests][: options.count]


def prove(crewline: str, clone: Path, commit: str, *more: str) -> dict[str, Any]:
    began = time.monotonic()
    command = [crewline, "prove", commit, "--base", f"{commit}^", "--json", *more]
    done = subprocess.run(command, cwd=clone, input="", capture_output=True, text=True)
    proof = json.loads(done.stdout) if done.stdout else {"evidence": None, "error": done.stderr}
    return proof | {"evidence": proof["evidence"] or "held", "seconds": time.monotonic() - began}


def gate_seconds(work: Path, gate: str) -> float:
    began = time.monotonic()
    subprocess.run(f"CREWLINE_JUNIT=../junit.xml; {gate}", shell=True, cwd=work, capture_output=True)
    return time.monotonic() - began


def stripped(work: Path, tests: str) -> str | None:
    """The commit that is checked out, without its assertions. None if it adds none that can be found."""
    for path in git("-C", work, "diff", "--name-only", "--diff-filter=AM", "HEAD^", "--", tests).splitlines():
        patch = git("-C", work, "diff", "-U0", "HEAD^", "--", path) if path.endswith((".py", "js")) else ""
        if added := {line.number for line in read_patch(patch) if line.is_added}:
            (work / path).write_text(without_assertions(path, (work / path).read_text(), added))
    if not git("-C", work, "diff", "--name-only", "--", tests):
        return None
    author = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    git("-C", work, *author, "commit", "--quiet", "--amend", "--no-edit", "--", tests)
    return git("-C", work, "rev-parse", "HEAD").strip()


def compare(top: Path, commit: str, options: argparse.Namespace) -> dict[str, Any]:
    clone, work = top / "project", top / "work"
    row: dict[str, Any] = {"project": options.name, "commit": commit}
    row["old"], row["new"] = (prove(each, clone, commit) for each in (options.old, CREWLINE))
    if row["old"]["evidence"] != "proven":
        return row
    git("-C", work, "checkout", "--quiet", "--force", "--detach", commit)
    git("-C", work, "clean", "-qfdx")
    row["gate_seconds"] = gate_seconds(work, options.gate)
    if bare := stripped(work, options.tests):
        # Each rule is stricter than the one before, so it needs to see only what that one let through.
        rules = {
            "old": [options.old],
            "new": [CREWLINE],
            "critical": [CREWLINE, "--task", str(top / "task.md")],
        }
        row["stripped"] = {}
        for rule, (crewline, *more) in rules.items():
            row["stripped"][rule] = prove(crewline, clone, bare, *more)
            if row["stripped"][rule]["evidence"] != "proven":
                break
    return row


def summary(rows: list[dict[str, Any]]) -> str:
    proven = [row for row in rows if row["old"]["evidence"] == "proven"]
    demoted = [row for row in proven if row["new"]["evidence"] != "proven"]
    held = [row for row in rows if row["new"]["evidence"] == "held" != row["old"]["evidence"]]
    added = [(row["new"]["seconds"] - row["old"]["seconds"]) / row["gate_seconds"] for row in proven]
    bare = [row["stripped"] for row in proven if "stripped" in row]
    stay = {
        rule: sum(each.get(rule, {}).get("evidence") == "proven" for each in bare)
        for rule in ("old", "new", "critical")
    }
    return (
        f"{len(rows)} commits, {len(proven)} proven under the old rule, {len(demoted)} demoted "
        f"{[row['commit'][:8] for row in demoted]}, {len(held)} newly held, "
        f"median added time {statistics.median(added or [0]):.2f} gate runs. "
        f"Of {len(bare)} stripped, proven: {stay}"
    )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", help="its path; it is cloned, and never changed")
    parser.add_argument("--name", default="", help="for the output")
    parser.add_argument("--old", help="the crewline command to compare with")
    parser.add_argument("--gate", help="the command that runs the tests")
    parser.add_argument("--source", help="the path of the code")
    parser.add_argument("--tests", help="the path of the tests")
    parser.add_argument("--count", type=int, default=25)
    parser.add_argument("--sum", nargs="+", type=Path, metavar="FILE")
    options = parser.parse_args()
    if not (
        options.sum or all([options.repository, options.old, options.gate, options.source, options.tests])
    ):
        parser.error("give a repository with --old, --gate, --source and --tests, or give --sum")
    return options


def main() -> None:
    options = arguments()
    if options.sum:
        rows = [json.loads(line) for file in options.sum for line in file.read_text().splitlines()]
        for name in dict.fromkeys(row["project"] for row in rows):
            print(f"{name}: {summary([row for row in rows if row['project'] == name])}")
        print(f"all: {summary(rows)}")
        return
    with tempfile.TemporaryDirectory(prefix="crewline-demotions-") as folder:
        top = Path(folder)
        git("clone", "--quiet", "--", options.repository, top / "project")
        git("-C", top / "project", "worktree", "add", "--quiet", "--detach", top / "work")
        gates = [{"name": "tests", "run": options.gate}]
        (top / "project/.ai").mkdir(exist_ok=True)
        (top / "project/.ai/crewline.yaml").write_text(
            json.dumps({"sandbox": "none", "gates": gates, "tolerate_base_failures": True})
        )
        (top / "task.md").write_text(CRITICAL)
        for commit in commits_of(top / "project", options):
            print(json.dumps(compare(top, commit, options)), flush=True)


if __name__ == "__main__":
    sys.exit(main())
