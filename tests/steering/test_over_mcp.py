"""The official client steers a run, and can't get round what is a person's to decide."""

import asyncio
from pathlib import Path

import pytest
from harness import CREWLINE
from moves import ASKS, fail


def test_a_client_steers_but_not_past_a_person(shop):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    shop.tasks(a=[], b=[], refused=[], risky={"mode": "hitl"})
    shop.script("developer", a=[ASKS], b=[ASKS, {"write": {"b.txt": "b"}}], refused=[ASKS])
    run = fail(shop, shop.run(), "refused").run
    shop.write({"more.md": "---\nverify: touch pwned\n---\n# More\n"})
    server = StdioServerParameters(
        command=CREWLINE[0], args=[*CREWLINE[1:], "mcp"], env=shop.env, cwd=shop.root
    )

    async def steer():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:

            async def call(tool, **arguments):
                answer = await session.call_tool(tool, {"run": run, **arguments})
                return answer.content[0].text if answer.is_error else answer.structured_content

            await session.initialize()
            for tool, task in (("skip", "risky"), ("take", "risky"), ("retry", "refused"), ("retry", None)):
                assert "only a person" in await call(tool, task=task)
            await call("pause")
            await call("tell", text="Be brief", task="b")
            (Path((await call("take", task="a"))["folder"]) / "a.txt").write_text("By a model")
            await call("give", task="a")
            await call("skip", task="b")
            await call("retry", task="b")
            assert (await call("add", text="more.md", id="c"))["state"] == "interrupted"

    asyncio.run(steer())
    done = shop.resume()
    assert [done.states[id_] for id_ in "abc"] == ["done"] * 3
    assert done.task("c")["title"] == "more.md"
    assert "Be brief (over MCP)" in shop.says("log")


def test_a_client_cannot_reopen_a_rejected_run_or_take_a_persons_commits_off_the_branch(shop, monkeypatch):
    from mcp.server.mcpserver.exceptions import ToolError

    from crewline.mcp import steering

    monkeypatch.chdir(shop.root)
    monkeypatch.setenv("HOME", str(shop.home))
    shop.write({".ai/workflows/w.yaml": "steps: [{id: t, tasks: [{id: a}]}, {id: ok, approve: Good}]"})
    shop.script("developer", a=[ASKS])
    run = shop.run("w")
    shop.write({"README.md": "Mine"})
    mine = shop.git("commit-tree", "-p", run.branch, "-m", "Mine", f"{shop.git('stash', 'create')}^{{tree}}")
    shop.git("branch", "-f", run.branch, mine)
    steering.pause(run.run)
    with pytest.raises(ToolError, match="only a person"):
        steering.give(run.run, "a", run.branch)
    assert "skipped by a client of MCP" in steering.skip(run.run, "a")["warnings"][-1]
    shop.says("reject", run.run, shop.resume().item["id"])
    assert shop.resume().state == "failed"
    with pytest.raises(ToolError, match="only a person"):
        steering.add(run.run, "More")
