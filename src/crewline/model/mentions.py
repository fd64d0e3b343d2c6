"""Finds the files that a tool's output is about."""

import re


def files_named(output: str, paths: list[str]) -> list[str]:
    """The entries of `paths` that a tool's output mentions."""
    named = set[str]()
    for name in {path.rpartition("/")[2] for path in paths}:
        namesakes = [path for path in paths if f"/{path}".endswith(f"/{name}")]
        for found in re.finditer(rf"{re.escape(name)}(?![\w/-]|\.\w)", output):
            line = output[output.rfind("\n", 0, found.start()) + 1 : found.end()]
            named.update(_meant(line, name, namesakes))
    return [path for path in paths if path in named]


def _meant(line: str, name: str, paths: list[str]) -> list[str]:
    """The paths that the file name at the end of `line` can refer to."""
    # Whole: by itself, after `./`, or as the end of an absolute path, whose start may be cut off.
    start = r"(?<![\w./-])(\./|(/|\.{3}|…)\S*/)?"
    whole = [path for path in paths if re.search(f"{start}{re.escape(path)}$", line)]
    if whole:
        return [max(whole, key=len)]
    # Tools also print a path from a subfolder, or cut its start off and put dots there.
    dots, end = re.findall(rf"(\.{{3}}|…)?((?:(?!\.{{3}})[\w./-])*{re.escape(name)})$", line)[0]
    return [path for path in paths if path.endswith(end if dots else f"/{end.removeprefix('./')}")]
