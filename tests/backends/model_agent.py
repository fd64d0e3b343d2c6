"""A minimal `command` backend: it asks a chat model, and runs the tools that the model calls."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

messages = [{"role": "user", "content": sys.stdin.read()}]
while True:
    body = json.dumps({"model": "scripted", "messages": messages}).encode()
    with urlopen(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body) as response:
        chunks = [json.loads(line[5:]) for line in response if line.startswith(b"data: {")]
    delta = chunks[1]["choices"][0]["delta"]
    if "tool_calls" not in delta:
        break
    given, result = json.loads(delta["tool_calls"][0]["function"]["arguments"]), ""
    if "command" in given:
        result = subprocess.getoutput(given["command"])
    else:
        Path(given["filePath"]).parent.mkdir(exist_ok=True)
        Path(given["filePath"]).write_text(given["content"], encoding="utf-8")
    messages.append({"role": "tool", "content": result})

print(text := delta["content"])
Path(os.environ["CREWLINE_RESULT"]).write_text(text[text.find("{") : text.rfind("}") + 1])
