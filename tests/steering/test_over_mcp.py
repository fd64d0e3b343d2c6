"""The official client steers a run, and can't get round what is a person's to decide."""

import asyncio
from pathlib import Path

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
