"""The place where the `digest` workflow publishes: a folder with a page for each digest, and an index.

Standard input has the folder's name on one line, then the text. Like a real publishing service, it does not
check for duplicates before adding.
"""

import os
import sys
from pathlib import Path


def main(verb: str, what: str) -> int:
    key, (name, _, text) = os.environ["CREWLINE_KEY"], sys.stdin.read().partition("\n")
    folder = Path(name).expanduser()
    page, index = folder / f"{key}.md", folder / "index.txt"
    lines = index.read_text().splitlines(keepends=True) if index.exists() else []
    match verb, what:
        case "add", "page":
            folder.mkdir(parents=True, exist_ok=True)
            page.with_suffix(".new").write_text(text)
            page.with_suffix(".new").replace(page)  # atomic, so that `has` never sees half a page
            print(page)
        case "add", "line":
            with index.open("a") as file:
                file.write(f"{key} {text.strip()}\n")
        case "has", _:
            return 0 if (page.exists() if what == "page" else any(key in line for line in lines)) else 1
        case "remove", "page":
            page.unlink(missing_ok=True)
        case "remove", "line":
            index.write_text("".join(line for line in lines if key not in line))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
