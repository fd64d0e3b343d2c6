"""Makes docs/pictures/ from the demo's project and scripted crew. It needs chromium."""

import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).parents[1]
sys.path.insert(0, str(TOP / "tests"))
from board import browsing, serving  # noqa: E402
from harness import Shop  # noqa: E402

PICTURES = TOP / "docs" / "pictures"


def main():
    with tempfile.TemporaryDirectory() as top, browsing(viewport={"width": 1000, "height": 800}) as page:
        shop = Shop(Path(top).resolve())
        shop.says("demo")
        shop.root = next((shop.folder / "tmp").glob("crewline-demo-*"))
        run = shop.status().run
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
