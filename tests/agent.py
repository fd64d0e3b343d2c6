"""A scripted agent for the `command` backend. Its one argument is a folder with script.json.

The script maps a role and a task to a list of moves, one for each call; the last one repeats.
A move may have `write` (files), `sh` (a command), `result`, `raw` (the result file's text) and `exit`.
scripted_executor.py plays the same moves without starting this program.
"""

# Importing pathlib would slow every call.
# ruff: noqa: PTH103, PTH118, PTH120, PTH123

import json
import os
import sys


class Call:
    def __init__(self, folder, env):
        self._folder, self._env = folder, env
        role, task, attempt = env["CREWLINE_ROLE"], env["CREWLINE_TASK"], int(env["CREWLINE_ATTEMPT"])
        self._about = {"run": env["CREWLINE_RUN"], "role": role, "task": task, "attempt": attempt}
        with open(f"{folder}/script.json") as file:
            by_task = json.load(file).get(role, {})
        honest = {"write": {f"{task}.txt": f"{task}\n"}} if env["CREWLINE_CONTRACT"] == "work" else {}
        moves = by_task.get(task) or by_task.get("*") or [honest]
        self.move = moves[min(attempt, len(moves)) - 1]

    def start(self, prompt, work):
        """All that comes before the move's `sh`."""
        self._log("started.jsonl", prompt=prompt)
        for name, text in self.move.get("write", {}).items():
            path = os.path.join(work, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w") as file:
                file.write(text)

    def finish(self):
        """All that comes after it. Gives the exit code."""
        usual = {"status": "done", "summary": f"Did {self._about['task']}."}
        if self._env["CREWLINE_CONTRACT"] == "review":
            usual = {"verdict": "approve"}
        text = self.move.get("raw", json.dumps(self.move.get("result", usual)))
        if text is not None:
            with open(self._env["CREWLINE_RESULT"], "w") as file:
                file.write(text)
        self._log("finished.jsonl")
        return self.move.get("exit", 0)

    def _log(self, name, **more):
        if os.access(self._folder, os.W_OK):  # a sandbox keeps it from being
            with open(f"{self._folder}/{name}", "a") as file:
                file.write(json.dumps(self._about | more) + "\n")


if __name__ == "__main__":
    call = Call(sys.argv[1], os.environ)
    call.start(sys.stdin.read(), ".")
    if "sh" in call.move:
        import subprocess

        subprocess.run(call.move["sh"], shell=True)
    os._exit(call.finish())
