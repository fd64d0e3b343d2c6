"""A small Markdown lint. It reads file names from standard input, one on each line."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt


def faults(file: Path) -> Iterator[tuple[int, str]]:
    text = file.read_text(encoding="utf-8-sig", errors="replace") + "\n"
    level = 0
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            before, level = level, int(token.tag[1])
            if before and level > before + 1:
                yield start + 1, f"the heading skips from level {before} to {level}"
        elif token.type == "fence" and end - start < token.content.count("\n") + 2:
            yield start + 1, "the code block is never closed"
        elif token.type == "inline" and re.match(r"#{2,6}[^\s#]", token.content):
            yield start + 1, "a heading needs a space after its #"
        for child in token.children or []:
            target = str(child.attrs.get("href") or child.attrs.get("src") or "")
            if ":" not in target and not target.startswith("/"):
                path = unquote(urlsplit(target).path)
                if path and not (file.parent / path).exists():
                    yield start + 1, f"the link to {path} leads nowhere"


def main() -> None:
    files = [Path(name) for name in sys.stdin.read().splitlines() if name.lower().endswith(".md")]
    found = [f"{file}:{line}: {text}" for file in files if file.is_file() for line, text in faults(file)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
