"""Writes the generated pages in docs/reference/. With --check, writes nothing and exits with 1 on drift."""

import argparse
import sys
from pathlib import Path

from reference_pages import generated_pages

FOLDER = Path(__file__).parents[1] / "docs" / "reference"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say which pages are out of date")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="where the pages are")
    options = parser.parse_args()
    pages = {options.folder / name: text for name, text in generated_pages().items()}
    stale = [file for file, text in pages.items() if not file.is_file() or file.read_text("utf-8") != text]
    for file in stale:
        if options.check:
            print(f"{file} is out of date. Run: python scripts/reference.py")
        else:
            file.write_text(pages[file], encoding="utf-8", newline="\n")
            print(f"Wrote {file}")
    return 1 if stale and options.check else 0


if __name__ == "__main__":
    sys.exit(main())
