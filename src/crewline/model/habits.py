"""A team's git habits: how branches are named, and how commits are worded."""

import re
from collections.abc import Mapping

from crewline.model.base import Form

DEFAULT_BRANCH = "crewline/{{ run }}"
FINGERPRINT = "Crewline-Task-Digest"
"""The trailer by which history shows that a task has landed, if its file can't be marked."""

_LONGEST_NAME = 150
"""In bytes. A ref is a file, and the branch of a task's pull request adds to this name."""
_SLUG_WIDTH, _SLUG_WORDS = 40, 6
# Stricter than git, since the name is printed in commands that people paste into a shell.
_NAME_RULES = (
    (r"^$", "it is empty"),
    (r"\s", "it holds a space"),
    (r"[^\w./+#@\-\x80-\U0010ffff]", "only letters, digits and . _ - / + # @ may be used"),
    (r"^[-+#@]", "it must start with a letter or a digit"),
    (r"^/|//|/$", "a slash must stand between two words"),
    (r"\.\.|(^|/)\.|\.$|\.lock(/|$)", "git refuses a dot there"),
    (r"^([A-Z_]*HEAD$|(refs|heads|tags|remotes)/|[0-9a-f]{40,}$)", "git would read it as something else"),
)


class GitSettings(Form):
    branch: str = DEFAULT_BRANCH
    """A template of the name of a run's branch. It can read `slug`, `run`, `workflow` and `date`."""
    subject: str = "{{ task.title }}"
    """A template of a commit's subject, from `task.title`, `task.id`, `input`, `inputs` and `subject`."""
    trailers: bool = True
    """Whether commit messages end with lines that name the run and the task."""


def name_fault(branch: str) -> str | None:
    """Why this can't be the name of a run's branch."""
    if len(branch.encode(errors="replace")) > _LONGEST_NAME:
        return f"it is longer than {_LONGEST_NAME} bytes"
    if not branch.isprintable():
        return "it holds a character that can't be printed"
    return next((why for pattern, why in _NAME_RULES if re.search(pattern, branch)), None)


def branch_values(about: str, run: str, workflow: str, date: str) -> dict[str, object]:
    """What `git.branch` reads. `about` is a line that says what the run is for."""
    name = "-".join(re.findall(r"\w+", workflow)) or "run"
    return {"slug": _slug(about) or _slug(name) or "run", "run": run, "workflow": name, "date": date}


def subject_values(
    task_id: str, title: str, proposal: str, text: str, inputs: Mapping[str, object]
) -> dict[str, object]:
    """What `git.subject` reads."""
    task = {"id": task_id, "title": title}
    return {"task": task, "subject": proposal or title, "input": text, "inputs": inputs}


def _slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower()))
    words = words[:_SLUG_WORDS]
    while len(words) > 1 and len("-".join(words)) > _SLUG_WIDTH:
        words.pop()
    return "-".join(words).encode()[: 2 * _SLUG_WIDTH].decode(errors="ignore")
