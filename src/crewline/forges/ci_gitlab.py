"""Predicts from a .gitlab-ci.yml whether a pipeline starts for a task.

Conditions have three values, where None means that only the server can tell. That is so for `include`,
`changes`, `exists`, parentheses and a project's own variables. CI is then assumed to start.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from crewline.crew.detect.ci.gitlab import extended
from crewline.crew.detect.ci.steps import child, names, text
from crewline.forges.ci_start import Start, TaskPull, Verdict
from crewline.model.syntax.yamltext import Node, quoted

_Pipeline = Mapping[str, str]
"""A pipeline's predefined variables. Empty means known to be unset; missing means unknown."""
_VALUE = r"""\$\{?\w+\}?|"[^"$]*"|'[^'$]*'|/(?:\\.|[^/\\])*/i?|null"""
_TOKEN = re.compile(rf"{_VALUE}|[=!][=~]|&&|\|\||\S")
_SOURCE = "CI_PIPELINE_SOURCE"
_TARGET = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"


def predict(document: Node, pull: TaskPull) -> Verdict:
    default, rules = pull.default_branch, child(document, "workflow", "rules")
    push, merge_request = _pipelines(pull.branch, pull.run_branch, default)
    allowed = [each for each in (push, merge_request) if not rules.items or _rules_allow(rules, each)]
    jobs = _jobs(document)

    def first_job_in(pipelines: list[_Pipeline]) -> Node | None:
        running = (job for each in pipelines for job in jobs if _runs(job, each, bool(rules.items)))
        return next(running, None)

    if allowed and ("include" in document.entries or not jobs or first_job_in(allowed)):
        return Verdict(Start.STARTS)
    literal = pull.run_branch if pull.prefix is None else pull.prefix
    regex = "/^" + re.sub(r"[^\w-]", r"\\\g<0>", literal) + "/"
    if not allowed:
        return Verdict.filtered(rules, _add_rule(_TARGET, regex))
    # Advise on a job that runs for an ordinary merge request, or on the default branch.
    job = first_job_in([_pipelines("topic", default, default)[1], _pipelines(default, default, default)[0]])
    if job is None:
        return Verdict(Start.NO_CI)
    if "rules" in job.entries:
        key, change = "rules", _add_rule(_TARGET if merge_request in allowed else "CI_COMMIT_BRANCH", regex)
    elif "only" in job.entries:
        key, change = "only", f"add {regex} to `only`."
    else:
        key, change = "except", f"change `except` so that it does not exclude {regex}."
    return Verdict.filtered(child(job, key), f"unless this job deploys, {change}")


def _add_rule(variable: str, regex: str) -> str:
    return f"add this as the first of the `rules`: - if: {quoted(f'${variable} =~ {regex}')}"


def _jobs(document: Node) -> list[Node]:
    """The jobs, with `extends` applied. A key set to null is dropped: that is how a job undoes one."""
    jobs = []
    for name, node in document.entries.items():
        entries = {key: value for key, value in extended(node, document, 0).items() if not value.null}
        if not name.startswith(".") and {"script", "trigger", "run"} & entries.keys():
            jobs.append(replace(node, value=entries))
    return jobs


def _pipelines(branch: str, target: str, default: str) -> list[_Pipeline]:
    """The pipeline of a push to `branch`, and that of its merge request into `target`."""
    both = {"CI_COMMIT_REF_NAME": branch, "CI_DEFAULT_BRANCH": default, "CI_COMMIT_TAG": ""}
    request = {_TARGET: target, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch}
    unset = dict.fromkeys([*request, "CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID"], "")
    return [
        both | unset | {_SOURCE: "push", "CI_COMMIT_BRANCH": branch},
        both | request | {_SOURCE: "merge_request_event", "CI_COMMIT_BRANCH": ""},
    ]


def _runs(job: Node, pipeline: _Pipeline, has_workflow: bool) -> bool:
    if "rules" in job.entries:
        return _rules_allow(child(job, "rules"), pipeline)
    only, excepted = child(job, "only"), child(job, "except")
    if not (only.value or has_workflow or pipeline[_SOURCE] == "push"):
        return False  # the default is branches and tags
    return False not in _evaluate_keys(only, pipeline) and True not in _evaluate_keys(excepted, pipeline)


def _evaluate_keys(node: Node, pipeline: _Pipeline) -> list[bool | None]:
    """Evaluate each key of an `only` or an `except`."""
    refs = names(child(node, "refs") if node.entries else node)
    conditions = names(child(node, "variables"))
    found = [_any(_matches_ref(each, pipeline) for each in refs)] if refs else []
    return found + ([_any(_evaluate(each, pipeline) for each in conditions)] if conditions else [])


def _matches_ref(ref: str, pipeline: _Pipeline) -> bool | None:
    is_push, branch = pipeline[_SOURCE] == "push", pipeline["CI_COMMIT_REF_NAME"]
    keywords = {"branches": is_push, "pushes": is_push, "merge_requests": not is_push}
    if "@" in ref or ref.startswith("."):  # limited to one project, or a !reference
        return None
    if ref in keywords:
        return keywords[ref]
    return is_push and (_search(ref, branch) if ref.startswith("/") else ref == branch)


def _rules_allow(rules: Node, pipeline: _Pipeline) -> bool:
    """Whether the rules may let the pipeline or job run. The first rule that matches decides."""
    for rule in rules.items:
        if not rule.entries:  # a reference
            return True
        is_true = _evaluate(text(rule, "if"), pipeline) if "if" in rule.entries else True
        if is_true is not False and text(rule, "when") != "never":
            return True
        if is_true and not {"changes", "exists"} & rule.entries.keys():
            return False
    return False


def _evaluate(condition: str, pipeline: _Pipeline) -> bool | None:
    tokens = _TOKEN.findall(condition)
    if "(" in tokens:
        return None
    alternatives = (
        [_evaluate_term(term, pipeline) for term in _split(each, "&&")] for each in _split(tokens, "||")
    )
    return _any(map(_all, alternatives))


def _split(tokens: list[str], operator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == operator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _evaluate_term(tokens: list[str], pipeline: _Pipeline) -> bool | None:
    if not tokens:
        return None
    match [_value(tokens[0], pipeline), *tokens[1:]]:
        case [str(left)]:
            return bool(left)
        case [str(left), "==" | "!=" as sign, str(other)]:
            right = _value(other, pipeline)
            # To GitLab, a variable that is not set differs from an empty text.
            is_unsure = right is None or other in ('""', "''")
            return None if is_unsure else (left == right) == (sign == "==")
        case [str(left), "=~" | "!~" as sign, str(regex)]:
            found = _search(regex, left)
            return None if found is None else found == (sign == "=~")
    return None


def _value(token: str, pipeline: _Pipeline) -> str | None:
    if token.startswith("$"):
        return pipeline.get(token.strip("${}"))
    if token == "null":
        return ""
    return token[1:-1] if len(token) > 1 and token[0] in "\"'" else None


def _search(regex: str, name: str) -> bool | None:
    found = re.fullmatch(r"/(.*)/(i?)", regex)
    if not found or "[:" in regex:  # Python has no POSIX classes
        return None
    return bool(re.search(found[1], name, re.IGNORECASE if found[2] else 0))


def _any(values: Iterable[bool | None]) -> bool | None:
    seen = set(values)
    if True in seen:
        return True
    return None if None in seen else False


def _all(values: Iterable[bool | None]) -> bool | None:
    seen = set(values)
    if False in seen:
        return False
    return None if None in seen else True
