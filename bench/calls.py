"""Counts agent calls, prompt bytes and gate runs for each built-in workflow. See docs/performance.md.

The crew is scripted, and all goes well at the first try.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from built_in import CASES, staged
from harness import Shop

REVIEWS = ("auto", ["code-reviewer", "spec-reviewer"])


def with_settings(shop: Shop, **more: object) -> None:
    shop.settings(**json.loads((shop.root / ".ai/crewline.yaml").read_text()) | more)


def counted(name: str, review: object, tasks: int) -> tuple[int, int, int]:
    with tempfile.TemporaryDirectory() as folder:
        shop, case = Shop(Path(folder).resolve(), in_process=True, scripted=True), CASES[name]
        (log := shop.stage / "gates").touch()
        with staged(shop, case):
            with_settings(shop, review=review, gates=[{"name": "check", "run": f"echo >> {log}"}])
            if tasks > 1:
                plan = [{"id": f"t{n}", "title": f"Part {n}", "covers": [1]} for n in range(tasks)]
                shop.script("planner", {"*": [{"result": {"tasks": plan}}]})
            if (run := shop.run(name, *case.args, "--yes")).code:
                sys.exit(f"{name}: {run}")
        calls = shop.calls()
        return len(calls), sum(len(call["prompt"].encode()) for call in calls), len(log.read_text())


def first_question() -> float:
    """The seconds until `run feature` has exited with it."""
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(Path(folder).resolve())
        shop.settings(setup="sleep 60", sandbox="auto")
        shop.script("interviewer", {"": [{"result": {"status": "ask", "question": "For whom?"}}]})
        began = time.monotonic()
        run = shop.run("feature", "Tea")
        seconds = time.monotonic() - began
        shop.says("cancel", run.run)
        shop.close()
        if run.item["kind"] != "question":
            sys.exit(f"feature: {run}")
        return seconds


def main() -> None:
    print("| workflow | calls | prompts, kB | gate runs |\n|---|--:|--:|--:|")
    for name, tasks in [*((name, 1) for name in CASES), ("feature", 3)]:
        calls, size, gates = zip(*(counted(name, review, tasks) for review in REVIEWS), strict=True)
        cells = (calls, [round(each / 1000) for each in size], gates)
        title = f"`{name}`" + (f", {tasks} tasks" if tasks > 1 else "")
        print(f"| {title} | {' | '.join(f'{auto} ({two})' for auto, two in cells)} |", flush=True)
    print(f"\nWith a `setup` of 60 s, the first question came after {first_question():.1f} s.")


if __name__ == "__main__":
    main()
