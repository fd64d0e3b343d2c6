"""Predicts from its `on` key whether a GitHub, Gitea or Forgejo workflow starts for a task."""

import re
from dataclasses import replace

from crewline.crew.detect.ci.steps import child, names, text
from crewline.forges.ci_start import Start, TaskPull, Verdict
from crewline.model.syntax.yamltext import Node, quoted

_EVENTS = ("pull_request", "pull_request_target", "push")
_TASK_EVENT_TYPES = {"opened", "synchronize", "synchronized"}  # the last is Gitea's
_TOKENS = re.compile(r"\*\*/|\*\*|\\.|\[[A-Za-z0-9-]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def predict(workflow: Node, pull: TaskPull) -> Verdict:
    on = child(workflow, "on")
    if not names(on):
        return Verdict(Start.NO_CI)
    verdicts = [_predict_for_event(event, child(on, event), pull) for event in _EVENTS if event in names(on)]
    best = min(verdicts, key=lambda each: each.start.value, default=Verdict(Start.NO_CI))
    jobs = [text(job, "name") or key for key, job in child(workflow, "jobs").entries.items()]
    labels = (each.partition("${{")[0].strip() for each in [text(workflow, "name"), *jobs])
    return replace(best, labels=tuple(filter(None, labels)))


def _predict_for_event(event: str, filters: Node, pull: TaskPull) -> Verdict:
    is_push, keys = event == "push", filters.entries.keys()
    if is_push and keys & {"tags", "tags-ignore"} and not keys & {"branches", "branches-ignore"}:
        return Verdict(Start.NO_CI)
    types = set() if is_push else set(names(child(filters, "types")))
    if types == {"closed"}:
        return Verdict(Start.NO_CI)
    # A pull request is filtered by the branch that it goes into.
    branch = pull.branch if is_push else pull.run_branch
    wanted, ignored = child(filters, "branches"), child(filters, "branches-ignore")
    if names(wanted) and not _selects(names(wanted), branch):
        pattern = quoted(_suggested_pattern(pull, is_push))
        caution = ", unless this workflow deploys" if is_push else ""
        return Verdict.filtered(wanted, f"add {pattern} at the end of `branches` under `{event}`{caution}.")
    if _selects(names(ignored), branch):
        culprits = ", ".join(quoted(each) for each in names(ignored) if _selects([each], branch))
        return Verdict.filtered(ignored, f"remove {culprits} from `branches-ignore` under `{event}`.")
    if types and not types & _TASK_EVENT_TYPES:
        return Verdict.filtered(child(filters, "types"), "add `opened` and `synchronize` to `types`.")
    paths, ignored_paths = names(child(filters, "paths")), names(child(filters, "paths-ignore"))
    files = pull.files() if paths or ignored_paths else None
    if files and not any(
        _selects(paths or ["**"], path) and not _selects(ignored_paths, path) for path in files
    ):
        return Verdict(Start.OTHER_FILES)
    return Verdict(Start.STARTS)


def _suggested_pattern(pull: TaskPull, is_push: bool) -> str:
    """A `branches` pattern that matches runs' branches, or for a push, their tasks' branches."""
    literal = pull.run_branch if pull.prefix is None else pull.prefix
    escaped = re.sub(r"[+!]", r"\\\g<0>", literal)  # git allows no other special character in a name
    return escaped + ("**" if pull.prefix is not None else "-*" if is_push else "")


def _selects(patterns: list[str], name: str) -> bool:
    """Whether a list of filter patterns selects the name. The last pattern that matches decides."""
    matching = [each for each in patterns if re.fullmatch(_regex(each.removeprefix("!")), name, re.DOTALL)]
    return bool(matching) and not matching[-1].startswith("!")


def _regex(pattern: str) -> str:
    """Translate a filter pattern. Unlike in a shell, `?` and `+` apply to the character before them."""
    parts: list[str] = []
    for token in _TOKENS.findall(pattern):
        if token in ("?", "+") and parts:
            parts[-1] = f"(?:{parts[-1]}){token}"
        elif token.startswith("[") and len(token) > 1:
            parts.append(token)
        else:
            parts.append(_WILDCARDS.get(token) or re.escape(token[-1]))
    return "".join(parts)
