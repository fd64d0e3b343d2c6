"""The demo's crew: a `command` backend that plays script.toml, and calls no model."""

import json
import os
import sys
import time
import tomllib
from pathlib import Path


def main() -> None:
    script = tomllib.loads(Path(__file__).with_name("script.toml").read_text(encoding="utf-8"))
    sys.stdin.read()
    time.sleep(0.4)  # so that there is something to watch
    moves = script.get(os.environ["CREWLINE_ROLE"], {}).get(os.environ["CREWLINE_TASK"])
    attempt = int(os.environ["CREWLINE_ATTEMPT"])
    move = moves[min(attempt, len(moves)) - 1] if moves else {"result": {"verdict": "approve"}}
    for name, text in move.get("files", {}).items():
        print(f"writing {name}")
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    Path(os.environ["CREWLINE_RESULT"]).write_text(json.dumps(move["result"]), encoding="utf-8")


if __name__ == "__main__":
    main()
