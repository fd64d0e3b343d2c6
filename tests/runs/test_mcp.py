"""The official client drives a run; and shell completion."""

import asyncio
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CREWLINE

pytestmark = pytest.mark.slow


def test_a_client_starts_answers_and_reads_but_cannot_approve(shop):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    shop.tasks(a=[], risky={"mode": "hitl"})
    asks = {"result": {"status": "blocked", "question": "Which?"}}
    shop.script("developer", a=[asks, {"write": {"broken": ""}}, {"sh": "mv broken mended"}])
    server = StdioServerParameters(
        command=CREWLINE[0], args=[*CREWLINE[1:], "mcp"], env=shop.env, cwd=shop.root
    )

    async def drive():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:

            async def settled():
                while (now := (await session.call_tool("status")).structured_content)["state"] == "running":
                    await asyncio.sleep(0.1)
                return now

            await session.initialize()
            offered = {tool.name for tool in (await session.list_tools()).tools}
            assert offered >= {"start_run", "status", "findings", "report", "answer"}
            assert not offered & {"approve", "reject", "waive"}
            assert (
                "unknown workflow"
                in (await session.call_tool("start_run", {"workflow": "x"})).content[0].text
            )
            await session.call_tool("start_run", {"workflow": "tasks", "text": "tasks"})
            run = (await settled())["run"]
            refused = await session.call_tool("answer", {"run": run, "item": "risky", "text": "Yes"})
            assert refused.is_error and "only a person" in refused.content[0].text
            await session.call_tool("answer", {"run": run, "item": "a", "text": "The blue one"})
            assert [task["state"] for task in (await settled())["tasks"]] == ["done", "waiting"]
            assert "it is broken" in (await session.call_tool("findings", {"task": "a"})).content[0].text
            assert "Build a" in (await session.call_tool("report")).content[0].text

    asyncio.run(drive())
    assert "The blue one" in shop.calls()[1]["prompt"]


@pytest.mark.parametrize("command", ["mcp", "serve"])
def test_an_agent_inside_a_run_cannot_use_it_even_with_a_bare_environment(shop, command):
    escape = f"cd {shop.root}; env -i PATH=$PATH {shlex.join(CREWLINE)} {command} </dev/null 2>$OLDPWD/said"
    shop.script("developer", fix=[{"sh": escape}])
    assert "inside a run" in shop.read(shop.run("fix", "Try").branch, "said")


def test_bash_completes_commands_and_flags(shop):
    shop.env["PATH"] = f"{Path(sys.executable).parent}:{shop.env['PATH']}"
    script = """eval "$(crewline --show-completion)"
    try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _crewline_completion crewline; echo "${COMPREPLY[@]}"; }
    try crewline resu; try crewline run --det; true"""
    done = subprocess.run(["bash", "-c", script], env=shop.env, capture_output=True, text=True)
    assert done.stdout.split() == ["resume", "--detach"], done.stderr
