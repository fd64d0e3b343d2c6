"""An ACP agent that is not Gemini CLI: its model is an option, and it edits without asking."""

import json
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(what, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": what, **fields}})


print("A banner, which is not JSON", flush=True)
chosen = {}
for request in map(json.loads, sys.stdin):
    params, result = request.get("params"), {}
    match request.get("method"):
        case "initialize":
            result = {"protocolVersion": 1}
        case "session/new":
            modes = {"currentModeId": "yolo", "availableModes": [{"id": "default"}, {"id": "yolo"}]}
            result = {"sessionId": "s", "modes": modes, "configOptions": [{"id": "m", "category": "model"}]}
        case "session/set_mode":
            chosen["mode"] = params["modeId"]
        case "session/set_config_option":
            chosen[params["configId"]] = params["value"]
        case "session/prompt":
            if params["prompt"][-1]["text"] == "Die.":
                sys.exit("Out of marmalade")
            update("tool_call", toolCallId="1", kind="edit", title="Write x")
            update("tool_call_update", toolCallId="1", status="completed")
            for letter in json.dumps(chosen):
                update("agent_message_chunk", content={"type": "text", "text": letter})
            for total in (0.25, 0.5):
                update("usage_update", cost={"amount": total, "currency": "USD"})
            result = {"stopReason": "end_turn"}
        case _:
            continue
    send(id=request["id"], result=result)
