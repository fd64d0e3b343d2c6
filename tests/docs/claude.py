"""Stands in for `claude` on PATH, so that the pages' settings work unchanged. It plays agent.py's moves.

Its arguments are the folder of agent.py, the folder of script.json, and then claude's own.
"""

import json
import os
import sys

sys.path.insert(0, sys.argv[1])
from agent import Call

result_file = f"{os.environ['CREWLINE_JUNIT']}.result"
call = Call(sys.argv[2], {**os.environ, "CREWLINE_RESULT": result_file})
call.start(f"{' '.join(sys.argv[3:])}\n{sys.stdin.read()}", ".")
if "sh" in call.move:
    os.system(call.move["sh"])
call.finish()
with open(result_file) as file:  # noqa: PTH123 (importing pathlib would slow every call)
    ending = {"type": "result", "is_error": False, "result": file.read()}
print(json.dumps(ending | {"total_cost_usd": call.move.get("cost_usd")}))
