"""Builds and parses keys, the names under which the journal stores checkpoints and items.

A key reads `[epoch/][path/]step/name#use`, such as `v2/build/export-csv/code/developer#3`. After a steering
command the use has marks, as in `developer#try4.1`. Stored runs depend on these strings, so none may ever
change.
"""

import re
from urllib.parse import quote

BRANCH = "_branch"
FORGE = "_forge"
# The engine's own work has keys as if it were steps with these ids.
BASE, HEAD, START, LAND = "_base", "_head", "_start", "_land"

UPDATE = "update"

_BASELINE = "_baseline"
_UPDATES = "_update"
_EPOCH = re.compile(r"^v\d+/")
_PASS = re.compile(r"~\d+(?=/|$)")
_USE = re.compile(r"#(?:\w+\.)*\d+$")


def epoch(amendments: int) -> str:
    """The prefix of every key after this many amendments of the spec, so that later steps run again."""
    return f"v{amendments + 1}/" if amendments else ""


def stem(epoch: str, path: str, step: str, name: str) -> str:
    return f"{epoch}{path}{step}/{name}"


def marks(late_changes: int, attempt: int) -> str:
    """The prefix of a use, once steering commands have changed the branch or begun a new attempt."""
    return (f"again{late_changes}." if late_changes else "") + (f"try{attempt}." if attempt else "")


def counted(stem: str, use: int, marks: str = "") -> str:
    return f"{stem}#{marks}{use}"


def first_push(run: str) -> str:
    """The key of a run's first push. It has the run's id, since a replay copies keys but not the branch."""
    return f"{FORGE}/_first-push/{run}"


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


def update_path(command: int) -> str:
    return f"{_UPDATES}/{command}/"


def is_of_update(key: str) -> bool:
    return key.partition("/")[0] == _UPDATES


def task_list(epoch: str, inner_path: str) -> str:
    return epoch + inner_path.removesuffix("/")


def task_pull(epoch: str, task_path: str, series: str) -> str:
    return f"{epoch}{task_path}_pull{series}"


def filed(path: str, step: str, epoch: str, *names: str) -> str:
    """The key of what a `to_forge` step writes."""
    return f"{FORGE}/{path}{step}/{epoch}{'/'.join(names)}"


def queue_wait(merge: str) -> str:
    return under(merge, "turn")


def batch(queue_wait: str, size: int) -> str:
    return under(queue_wait, f"batch-of-{size}")


def ci_report(pull: str) -> str:
    return under(pull, "ci")


def base_step(gates_version: str) -> str:
    return under(BASE, gates_version) if gates_version else BASE


def baseline(tree: str, hidden: bool, gates_version: str) -> str:
    return under(_BASELINE, tree, *filter(None, [gates_version, "hidden" if hidden else ""]))


def budget(times_set: int) -> str:
    return counted("budget", times_set)


def given_up(commit: str) -> str:
    """The key of a person's decision to continue without this landed commit."""
    return f"?given-up/{commit}"


def fault(items_before: int) -> str:
    return counted("fault", items_before)


def taken(command: int) -> str:
    return counted("taken", command)


def is_proof(key: str) -> bool:
    return key.rpartition("/")[2].startswith("proof#")


def is_queue_wait(key: str) -> bool:
    return key.endswith("/turn")


def queue_wait_of(key: str) -> str | None:
    """The wait in the queue during which this job ran, if any."""
    found = re.match(r".*/merge#[\w.]+/turn(?=/)", key)
    return found[0] if found else None


def is_ci_report(key: str) -> bool:
    return bool(re.search(r"/pull#[\w.]+/ci$", key))


def is_baseline(key: str) -> bool:
    """Whether it names a run of the gates that later work is measured against."""
    return key.partition("/")[0] in (BASE, _BASELINE)


def is_in(key: str, step: str) -> bool:
    return key == step or f"/{step}/" in f"/{key}"


def step_of(key: str) -> str:
    """The key without its last name."""
    return key.rpartition("/")[0]


def step_sent_back(key: str) -> str:
    """As `step_name`, for the key of a send-back, whose check may have a slash in its name."""
    return first_pass(key.partition("/back/")[0]).rpartition("/")[2]


def step_name(key: str) -> str:
    """The id of the innermost step that the key belongs to, for a person to read."""
    return first_pass(step_of(key)).rpartition("/")[2]


def name_in(key: str, step: str) -> str | None:
    """The name in a key that belongs to this top-level step itself, in any epoch."""
    found = re.fullmatch(rf"(?:v\d+/)?{re.escape(step)}/([^/]+)#[\w.]+", key)
    return found[1] if found else None


def epoch_of(key: str) -> str:
    found = _EPOCH.match(key)
    return found[0] if found else ""


def first_pass(key: str) -> str:
    return _PASS.sub("", key)


def first_version(key: str) -> str:
    """What all versions of one thing share: the key with no epoch, pass or use."""
    return _USE.sub("", first_pass(_EPOCH.sub("", key)))
