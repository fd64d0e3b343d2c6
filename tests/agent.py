"""A scripted agent for the `command` backend. Its one argument is a folder with script.json.

The script maps a role and a task to a list of moves, one for each call; the last one repeats.
A move may have `write` (files), `sh` (a command), `result`, `raw` (the result file's text) and `exit`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
role, task, contract = (os.environ[f"CREWLINE_{name}"] for name in ("ROLE", "TASK", "CONTRACT"))
attempt = int(os.environ["CREWLINE_ATTEMPT"])
call = {"run": os.environ["CREWLINE_RUN"], "role": role, "task": task, "attempt": attempt}


def log(name, **more):
    if os.access(folder, os.W_OK):  # a sandbox keeps it from being
        with (folder / name).open("a") as file:
            file.write(json.dumps(call | more) + "\n")


log("started.jsonl", prompt=sys.stdin.read())
by_task = json.loads((folder / "script.json").read_text()).get(role, {})
honest = {"write": {f"{task}.txt": f"{task}\n"}} if contract == "work" else {}
moves = by_task.get(task) or by_task.get("*") or [honest]
move = moves[min(attempt, len(moves)) - 1]
for name, text in move.get("write", {}).items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
subprocess.run(move.get("sh", ":"), shell=True)
usual = {"verdict": "approve"} if contract == "review" else {"status": "done", "summary": f"Did {task}."}
if (text := move.get("raw", json.dumps(move.get("result", usual)))) is not None:
    Path(os.environ["CREWLINE_RESULT"]).write_text(text)
log("finished.jsonl")
os._exit(move.get("exit", 0))
