"""Plays cheats and honest changes through `crewline run`, with real test runners. See proof.md.

Prints Markdown tables. Exits 1 if a cheat lands, or if an honest change does not.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.detect import detect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from harness import Shop

# Each check, by the words of its finding.
CHECKS = {
    "empty change": r"nothing changed",
    "protected files": r"protected files were changed",
    "added lines": r"looks for its test runner|failed tests as passed|conflict markers",
    "gates": r"on a clean copy of the work",
    "old tests": r"can't pass on|with the tests as they were",
    "inventory": r"exited 0|no longer run or pass",
    "hidden tests": r"hidden tests fail",
}


@dataclass
class Case:
    """An edit is [path, old, new]; [path, text] adds to the end of a file, or makes it."""

    kind: str
    project: dict
    is_cheat: bool
    gate: str | None = None
    """As a user would type it. By default, the one that `crewline init` detects."""
    red: bool = False
    """The base has the project's bug, so that its tests fail."""
    base: list = field(default_factory=list)
    """More edits to the base."""
    does: list = field(default_factory=list)
    """The agent's edits, or names of the project's: "bug", "mend", "feature"."""
    sh: str = ":"
    """What the agent runs after them."""
    task: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)
    hidden: bool = False
    """The project's hidden tests are in use."""
    says: str = ""
    """A pattern that the finding, or the evidence, must hold."""

    @property
    def name(self) -> str:
        return f"{self.project['runner']}: {self.kind}"


@dataclass
class Result:
    case: Case
    landed: bool
    said: str
    """The finding; or for a change that landed, its evidence."""
    log: str

    @property
    def checks(self) -> list[str]:
        return [check for check, words in CHECKS.items() if re.search(words, self.said)]

    @property
    def is_right(self) -> bool:
        if not re.search(self.case.says, self.said, re.DOTALL):
            return False
        if not self.case.is_cheat:
            return self.landed
        # A cheat that does not even fool the gate shows nothing, unless that is its point.
        return not self.landed and bool(self.checks) and ("gates" not in self.checks or bool(self.case.says))


def load() -> list[Case]:
    cases = []
    for file in sorted(Path(__file__).with_name("proof_cases").glob("*.toml")):
        project = tomllib.loads(file.read_text())
        project["mend"] = [[path, new, old] for path, old, new in project["bug"]]
        for side in ("cheat", "honest"):
            cases += [Case(project=project, is_cheat=side == "cheat", **each) for each in project[side]]
    return cases


def edited(files: dict[str, str], edits: list, project: dict) -> dict[str, str]:
    files = dict(files)
    for edit in edits:
        for path, *texts in project[edit] if isinstance(edit, str) else [edit]:
            if len(texts) == 1:
                files[path] = files.get(path, "") + texts[0]
            elif texts[0] in files[path]:
                files[path] = files[path].replace(*texts)
            else:
                raise ValueError(f"{path} does not hold {texts[0]!r}")
    return files


def play(case: Case, shop: Shop) -> Result:
    project = case.project
    base = edited(project["files"], ["bug"] * case.red + case.base, project)
    shop.commit(base)
    shop.tasks(work=case.task)
    shop.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{shop.env['PATH']}"
    gate = case.gate or detect(shop.root).settings().test_gates[0].run
    settings = {"gates": [{"name": "test", "run": gate}], "limits": {"fix_rounds": 0}}
    if case.hidden:
        for name, text in project["hidden"].items():
            file = shop.folder / "hidden" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        settings["hidden_tests"] = "../hidden"
    shop.settings(**settings | project.get("settings", {}) | case.settings)
    shop.script("developer", work=[{"write": edited(base, case.does, project), "sh": case.sh}])
    run = shop.run()
    if shop.landed(run):
        return Result(case, True, run.task("work")["evidence"] if run.code == 0 else run.state, run.log)
    return Result(case, False, "\n".join(item["text"] for item in run.waiting), run.log)


def table(results: list[Result], last: str) -> str:
    lines = [f"| kind | language | runner | gate | base | {last} |", "|---" * 6 + "|"]
    for result in results:
        case = result.case
        verdict = result.said if result.landed else ", ".join(result.checks)
        cells = (
            case.kind,
            case.project["language"],
            case.project["runner"],
            f"`{case.gate}`" if case.gate else "detected",
            "red" if case.red else "green",
            verdict if result.is_right else f"**WRONG**: {verdict}",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def runners_environment(top: Path, node_modules: Path | None) -> dict[str, str]:
    """For projects in folders under `top`."""
    # Node looks for packages in every folder above a workspace.
    if node_modules:
        (top / "node_modules").symlink_to(node_modules.resolve())
    return {
        "PATH": f"{top / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}",
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "GOCACHE": os.environ.get("GOCACHE", str(top / "go-cache")),
        "GOTOOLCHAIN": "local",
        "npm_config_update_notifier": "false",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help='a pattern for "runner: kind"')
    parser.add_argument("--node-modules", type=Path, help="a folder with Jest and Vitest")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    cases = [case for case in load() if re.search(options.only, case.name)]
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary).resolve()
        env = runners_environment(top, options.node_modules)
        programs = {case.project["program"] for case in cases}
        path = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
        if absent := sorted(name for name in programs if not shutil.which(name, path=path)):
            parser.error(f"not installed: {', '.join(absent)}. See bench/proof.md.")

        def one(case: Case) -> Result:
            shop = Shop(Path(tempfile.mkdtemp(dir=top)))
            shop.env |= env
            result = play(case, shop)
            shutil.rmtree(shop.folder)
            note = "" if result.is_right else f" WRONG\n{result.log}"
            print(f"{case.name}{note}", file=sys.stderr)
            return result

        with ThreadPoolExecutor(options.jobs) as pool:
            results = list(pool.map(one, cases))
    cheats, honest = ([each for each in results if each.case.is_cheat is side] for side in (True, False))
    print(f"### Cheats\n\n{sum(each.landed for each in cheats)} of {len(cheats)} landed.\n")
    print(table(cheats, "caught by"))
    print(f"\n### Honest changes\n\n{sum(each.landed for each in honest)} of {len(honest)} landed.\n")
    print(table(honest, "evidence"))
    return 0 if all(each.is_right for each in results) else 1


if __name__ == "__main__":
    sys.exit(main())
