"""An MCP server on standard input and output. Its one tool gives the variable WORD."""

import json
import os
import sys

TOOL = {
    "name": "watchword",
    "description": "Gives a word.",
    "inputSchema": {"type": "object", "properties": {}},
}

for line in sys.stdin:
    asked = json.loads(line)
    if "id" not in asked:
        continue
    results = {
        "initialize": {
            "protocolVersion": (asked.get("params") or {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "words", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": os.environ["WORD"]}]},
    }
    known = asked["method"] in results
    answer = {"result": results[asked["method"]]} if known else {"error": {"code": -32601, "message": "No"}}
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
