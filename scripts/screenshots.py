"""Makes the README's pictures from the demo's project and scripted crew. It needs chromium and tmux."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

TOP = Path(__file__).parents[1]
sys.path.insert(0, str(TOP / "tests"))
from board import browsing, serving  # noqa: E402
from harness import CREWLINE, Shop, until  # noqa: E402

PICTURES = TOP / "docs" / "pictures"


def terminal(shop, page):
    tmux = ["tmux", "-S", str(shop.folder / "tmux"), "-f", "/dev/null"]
    command = f"echo '$ crewline status'; {shlex.join(CREWLINE)} status; sleep 60"
    subprocess.run(
        [*tmux, "new", "-d", "-x", "100", "-y", "30", command], cwd=shop.root, env=shop.env, check=True
    )

    def screen():
        text = subprocess.run([*tmux, "capture-pane", "-ep"], capture_output=True, text=True).stdout
        return "Merge" in text and text.rstrip()

    console = Console(record=True, width=100, force_terminal=True, file=tempfile.TemporaryFile("w+"))  # noqa: SIM115
    console.print(Text.from_ansi(until(screen)))
    subprocess.run([*tmux, "kill-server"], check=True)
    look = "background:{background};color:{foreground};padding:20px;margin:0;width:max-content;font-size:14px"
    page.set_content(
        console.export_html(
            theme=MONOKAI, inline_styles=True, code_format=f'<pre style="{look}">{{code}}</pre>'
        )
    )
    page.locator("pre").screenshot(path=PICTURES / "terminal.png")


def main():
    with tempfile.TemporaryDirectory() as top, browsing(viewport={"width": 1000, "height": 760}) as page:
        shop = Shop(Path(top).resolve())
        shop.says("demo")
        shop.root = next((shop.folder / "tmp").glob("crewline-demo-*"))
        run = shop.status().run
        terminal(shop, page)
        with serving(shop) as inbox:
            site, _, token = inbox.partition("/?")
            page.goto(f"{site}/run?run={run}&{token}")
            page.screenshot(path=PICTURES / "board.png")
            page.goto(f"{site}/review?run={run}&{token}")
            page.locator('[data-path="shop/discount.py"] [data-line]').last.click()
            page.keyboard.type("Refuse a discount of over 100 percent.")
            page.get_by_role("heading", name="The diff").evaluate("heading => heading.scrollIntoView()")
            page.screenshot(path=PICTURES / "review.png")


if __name__ == "__main__":
    main()
