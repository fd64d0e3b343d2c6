"""Builds and parses keys, the names under which the journal holds checkpoints and items.

A key reads `[epoch/][path/]step/name#use`, such as `v2/build/export-csv/code/developer#3`.
Stored runs hang on these strings, so none may ever change.
"""

import re
from urllib.parse import quote

BRANCH = "_branch"
FORGE = "_forge"
# The engine's own work has keys as if it were steps with these ids.
BASE, HEAD, START, LAND = "_base", "_head", "_start", "_land"

_BASELINE = "_baseline"
_EPOCH = re.compile(r"^v\d+/")
_PASS = re.compile(r"~\d+(?=/|$)")
_USE = re.compile(r"#\d+$")


def epoch(amendments: int) -> str:
    """What leads every key once the spec has been amended that often, so that later steps run afresh."""
    return f"v{amendments + 1}/" if amendments else ""


def stem(epoch: str, path: str, step: str, name: str) -> str:
    return f"{epoch}{path}{step}/{name}"


def counted(stem: str, use: int) -> str:
    return f"{stem}#{use}"


def under(key: str, *names: str | int) -> str:
    """The key of a part of what `key` names."""
    return "/".join([key, *map(str, names)])


def inner_path(path: str, step: str, passes: int) -> str:
    """The path of the steps inside a step. After a rejection a step runs again, as a further pass."""
    return f"{path}{step}/" if passes == 1 else f"{path}{step}~{passes}/"


def item_path(inner_path: str, index: int) -> str:
    return f"{inner_path}{index}/"


def task_path(path: str, step: str, task: str) -> str:
    return f"{path}{step}/{quote(task, safe='')}/"


def task_list(epoch: str, inner_path: str) -> str:
    return epoch + inner_path.removesuffix("/")


def task_pull(epoch: str, task_path: str) -> str:
    return f"{epoch}{task_path}_pull"


def filed(path: str, step: str, epoch: str, *names: str) -> str:
    """The key of what a `to_forge` step writes."""
    return f"{FORGE}/{path}{step}/{epoch}{'/'.join(names)}"


def queue_wait(merge: str) -> str:
    return under(merge, "turn")


def batch(queue_wait: str, size: int) -> str:
    return under(queue_wait, f"batch-of-{size}")


def ci_report(pull: str) -> str:
    return under(pull, "ci")


def baseline(tree: str, hidden: bool) -> str:
    return under(_BASELINE, tree, "hidden") if hidden else under(_BASELINE, tree)


def budget(times_set: int) -> str:
    return counted("budget", times_set)


def fault(items_before: int) -> str:
    return counted("fault", items_before)


def is_proof(key: str) -> bool:
    return key.rpartition("/")[2].startswith("proof#")


def is_queue_wait(key: str) -> bool:
    return key.endswith("/turn")


def is_ci_report(key: str) -> bool:
    return bool(re.search(r"/pull#\d+/ci$", key))


def is_baseline(key: str) -> bool:
    """Whether it names a run of the gates that later work is measured against."""
    return key.partition("/")[0] in (BASE, _BASELINE)


def is_in(key: str, step: str) -> bool:
    return key == step or f"/{step}/" in f"/{key}"


def step_of(key: str) -> str:
    """The key without its last name."""
    return key.rpartition("/")[0]


def name_in(key: str, step: str) -> str | None:
    """The name in a key that belongs to this top-level step itself, in any epoch."""
    found = re.fullmatch(rf"(?:v\d+/)?{re.escape(step)}/([^/]+)#\d+", key)
    return found[1] if found else None


def epoch_of(key: str) -> str:
    found = _EPOCH.match(key)
    return found[0] if found else ""


def first_pass(key: str) -> str:
    return _PASS.sub("", key)


def first_version(key: str) -> str:
    """What all versions of one thing share: the key with no epoch, pass or use."""
    return _USE.sub("", first_pass(_EPOCH.sub("", key)))
