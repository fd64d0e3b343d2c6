"""The `git` settings: how branches are named, and how commits are worded."""

import re
from collections.abc import Mapping

from crewline.model.base import Form

DEFAULT_BRANCH = "crewline/{{ run }}"
FINGERPRINT = "Crewline-Task-Digest"
"""The commit trailer that shows a task has landed, for a task whose file can't be marked done."""

_LONGEST_NAME = 150
"""In bytes. A ref is a file name, and the branch of a task's pull request adds a suffix."""
_SLUG_WIDTH, _SLUG_WORDS = 40, 6
# Stricter than git, since the name is printed in commands that people paste into a shell.
_NAME_RULES = (
    (r"^$", "it is empty"),
    (r"\s", "it contains a space"),
    (r"[^\w./+#@\-\x80-\U0010ffff]", "only letters, digits and . _ - / + # @ may be used"),
    (r"^[-+#@]", "it must start with a letter or a digit"),
    (r"^/|//|/$", "a slash must be between two words"),
    (r"\.\.|(^|/)\.|\.$|\.lock(/|$)", "git refuses a dot there"),
    (
        r"^([A-Z_]*HEAD$|(refs|heads|tags|remotes)/|[0-9a-f]{40,}$)",
        "git would mistake it for a commit id or a special ref",
    ),
)


class GitSettings(Form):
    """How a run names its branch and words its commits.

    ```yaml
    git:
      branch: "feat/{{ slug }}"
      subject: "{{ subject }}"
      trailers: false
    ```
    """

    branch: str = DEFAULT_BRANCH
    """A template for the name of a run's branch.

    It can use `run` (the run's id), `workflow`, `date` (as `2030-01-31`) and `slug` (up to six words of the
    run's TEXT, or of its task list's name). A name may contain letters, digits and `. _ - / + # @`.

    A run always makes a new branch, so a name that is taken gets `-2`, `-3` and so on. To build on an
    existing branch, use `crewline run --base`. Once a deleted branch's name is used again, its earlier run
    can't be reopened.
    """
    subject: str = "{{ task.title }}"
    """A template for the first line of each commit. `crewline init` writes `{{ subject }}`.

    It can use these names:

    - `task.title` and `task.id`. For a step outside the tasks, the first line of its summary and the step's
      id.
    - `subject`: the developer's proposal, in the style of your twelve latest commits. It costs no extra call.
    - `input`: the run's TEXT.
    - `inputs.NAME`: the value of `--set NAME=VALUE`. It is required, unless you write `inputs.NAME |
      default("chore")`.
    """
    trailers: bool = True
    """Whether commit messages end with the trailers `Crewline-Run` and `Crewline-Task`.

    A task whose file git does not track also gets `Crewline-Task-Digest`, from which later runs know that it
    is done. With `false`, later runs look in the journal instead, which works only in the same clone or with
    a shared database.
    """


def name_fault(branch: str) -> str | None:
    """Why this can't be the name of a run's branch."""
    if len(branch.encode(errors="replace")) > _LONGEST_NAME:
        return f"it is longer than {_LONGEST_NAME} bytes"
    if not branch.isprintable():
        return "it contains a character that can't be printed"
    return next((why for pattern, why in _NAME_RULES if re.search(pattern, branch)), None)


def branch_values(about: str, run: str, workflow: str, date: str) -> dict[str, object]:
    """The names that the `git.branch` template can use. `about` is a line on what the run is for."""
    name = "-".join(re.findall(r"\w+", workflow)) or "run"
    return {"slug": _slug(about) or _slug(name) or "run", "run": run, "workflow": name, "date": date}


def subject_values(
    task_id: str, title: str, proposal: str, text: str, inputs: Mapping[str, object]
) -> dict[str, object]:
    """The names that the `git.subject` template can use."""
    task = {"id": task_id, "title": title}
    return {"task": task, "subject": proposal or title, "input": text, "inputs": inputs}


def _slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower()))
    words = words[:_SLUG_WORDS]
    while len(words) > 1 and len("-".join(words)) > _SLUG_WIDTH:
        words.pop()
    return "-".join(words).encode()[: 2 * _SLUG_WIDTH].decode(errors="ignore")
