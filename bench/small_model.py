"""Runs one step through the `api` backend with a real model. See small_model.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TASK = "# Greet\nCreate the file hello.txt, holding the one word hello.\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="a server that speaks Chat Completions, such as http://127.0.0.1:8000/v1")
    parser.add_argument("model", help="the model's name on that server")
    given = parser.parse_args()
    server = {"OPENAI_BASE_URL": given.url, "OPENAI_API_KEY": "none"}
    settings = {
        "backends": {"local": {"kind": "api", "model": f"openai:{given.model}", "env": server}},
        "gates": [{"name": "check", "run": "test ! -e hello.txt || grep -qx hello hello.txt"}],
        "review": [],
        "sandbox": "require",
        "limits": {"fix_rounds": 1, "rounds": 2, "timeout_s": 300},
    }
    with tempfile.TemporaryDirectory() as folder:
        home, repo = Path(folder, "home"), Path(folder, "repo")
        files = {
            home / ".gitconfig": "[user]\nname = Bench\nemail = bench@example.com\n",
            repo / ".ai/crewline.yaml": json.dumps(settings),
            repo / "tasks/greet.md": TASK,
        }
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

        def run(*command: str) -> str:
            env = {"PATH": os.environ["PATH"], "HOME": str(home)}
            return subprocess.run(command, cwd=repo, env=env, stdout=subprocess.PIPE, text=True).stdout

        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            run("git", *arguments)
        crewline, start = (sys.executable, "-m", "crewline"), time.monotonic()
        outcome = json.loads(run(*crewline, "run", "tasks", "tasks", "--json"))
        print(f"{time.monotonic() - start:.0f} s\n{json.dumps(outcome, indent=1)}")
        print(run(*crewline, "show", outcome["run"], "greet"))
        print(run(*crewline, "show", outcome["run"], "build/greet/code/developer#1"))
        right = (
            outcome["state"] != "done"
            or run("git", "show", f"{outcome['branch']}:hello.txt").strip() == "hello"
        )
    print(
        f"The run is {outcome['state']}." if right else "WRONG: the run is done, and the file is not right."
    )
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
