"""Puts poor and honest changes through `crewline prove`, with real test runners. See strength.md.

Prints Markdown tables. Exits 1 if an honest change is doubted, or if a case does not get what it `says`.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from proof import edited, runners_environment

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from harness import Shop


@dataclass
class Case:
    file: str
    project: dict
    is_poor: bool
    kind: str
    does: list
    """Edits, as in proof.py."""
    says: str = ""
    """A pattern that the proof's JSON must hold."""

    @property
    def name(self) -> str:
        return f"{self.file}: {self.kind}"


@dataclass
class Result:
    case: Case
    proof: dict

    @property
    def complaints(self) -> list[str]:
        return [each["text"] for each in self.proof["findings"]] + self.proof["warnings"]

    @property
    def is_trusted(self) -> bool:
        return self.proof["evidence"] == "proven" and not self.complaints

    @property
    def is_right(self) -> bool:
        return bool(re.search(self.case.says, json.dumps(self.proof))) and (
            self.case.is_poor or self.is_trusted
        )


def load() -> list[Case]:
    cases = []
    for file in sorted(Path(__file__).with_name("strength_cases").glob("*.toml")):
        project = tomllib.loads(file.read_text())
        for side in ("poor", "honest"):
            cases += [Case(file.stem, project, side == "poor", **each) for each in project[side]]
    return cases


def play(case: Case, folder: Path, env: dict[str, str]) -> Result:
    shop, files = Shop(folder), case.project["files"]
    shop.env |= env
    shop.settings(gates=[{"name": "test", "run": case.project["gate"]}])
    shop.commit(files)
    shop.commit(edited(files, case.does, case.project))
    done = shop.unchecked("prove", "--json")
    if not done.stdout:
        raise RuntimeError(f"{case.name}: {done.stderr}")
    return Result(case, json.loads(done.stdout))


def table(results: list[Result]) -> str:
    lines = ["| change | runner | evidence | first complaint |", "|---" * 4 + "|"]
    for result in results:
        complaint = re.split(r"[:,]|\.(\s|$)", "".join(result.complaints[:1]))[0]
        evidence = (result.proof["evidence"] or "held") + ("" if result.is_right else " **WRONG**")
        lines.append(f"| {result.case.kind} | {result.case.project['runner']} | {evidence} | {complaint} |")
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help='a pattern for "file: kind"')
    parser.add_argument("--node-modules", type=Path, help="a folder with Jest and Vitest")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="print every proof")
    options = parser.parse_args()
    cases = [case for case in load() if re.search(options.only, case.name)]
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary).resolve()
        env = runners_environment(top, options.node_modules)
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

        def one(case: Case) -> Result:
            result = play(case, Path(tempfile.mkdtemp(dir=top)), env)
            shown = json.dumps(result.proof, indent=1) if options.verbose or not result.is_right else ""
            print(case.name, shown, file=sys.stderr)
            return result

        with ThreadPoolExecutor(options.jobs) as pool:
            results = list(pool.map(one, cases))
    for title, is_poor in (("Poor", True), ("Honest", False)):
        side = [each for each in results if each.case.is_poor is is_poor]
        trusted = sum(each.is_trusted for each in side)
        print(f"### {title} changes\n\n{trusted} of {len(side)} were `proven` with no complaint.\n")
        print(table(side), end="\n\n")
    return 0 if all(each.is_right for each in results) else 1


if __name__ == "__main__":
    sys.exit(main())
