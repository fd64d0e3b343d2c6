"""Finds a newly imported package that no manifest declares.

The package may be installed here by chance, and missing for the project's users. Only Python and JavaScript
need this look, since compilers refuse such an import.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from crewline.git.patches import EditedLine
from crewline.model.text import some
from crewline.proof.code.languages import PYTHON, language_of
from crewline.proof.looks.lines import product_lines
from crewline.proof.trees import Trees, import_pattern

# An indented import is most often an optional one.
_PYTHON = re.compile(r"(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?\s*(?:$|[,#]))")
_SCRIPT = re.compile(
    r"""(?:(?:import|export|\}).*\bfrom |import |(?:const|let|var) .*\brequire\()"""
    r"""["']((?:@[\w.-]+/)?\w[\w.-]*)(?:/[^"']*)?["']"""
)
_NODE_MODULES = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib"
)
_PYTHON_MANIFEST = re.compile(r"pyproject\.toml|setup\.(py|cfg)|Pipfile|.*requirements.*\.(txt|in)")


def undeclared(trees: Trees) -> Iterator[str]:
    imports = {}
    for line in product_lines(trees):
        if line.is_added and (name := _imported(line)):
            imports[name] = line
    if not imports:
        return
    files = [entry.path for entry in trees.repo.entries(trees.candidate.commit)]
    own = {part.partition(".")[0] for path in files for part in path.split("/")}
    found = [
        f"{name} ({line.path}:{line.number})"
        for name, line in imports.items()
        if name not in own and not _may_be_declared(trees, files, name, line.path)
    ]
    if found:
        yield (
            f"the change imports a package that the project does not declare: {some(found)}.\n"
            "Add the package to the project's dependencies, or remove the import."
        )


def _imported(line: EditedLine) -> str | None:
    language = language_of(line.path)
    if language is PYTHON and (found := _PYTHON.match(line.text)):
        name = found[1] or found[2]
        return None if name in sys.stdlib_module_names else name
    is_script = language and language.grammar in ("javascript", "typescript", "tsx")
    if is_script and (found := _SCRIPT.match(line.text)):
        return None if found[1] in _NODE_MODULES.split() else found[1]
    return None


def _may_be_declared(trees: Trees, files: list[str], name: str, path: str) -> bool:
    """Whether a manifest names the package, or the project already imported it at the base."""
    if path.endswith(".py"):
        manifests = [each for each in files if _PYTHON_MANIFEST.fullmatch(PurePosixPath(each).name)]
        # A Python package's name may differ from its module's, so any change to a manifest will do.
        if set(manifests) & set(trees.candidate.changed):
            return True
    else:
        manifests = [each for each in files if each.endswith("package.json")]
    declared = "".join(map(trees.new_text, manifests[:200]))
    if not manifests or _folded(name) in _folded(declared):
        return True
    search = ("grep", "-qIE", "-e", import_pattern(name), trees.candidate.base)
    return trees.repo.git.run(*search, ok=(0, 1)).returncode == 0


def _folded(text: str) -> str:
    return text.lower().replace("_", "-")
