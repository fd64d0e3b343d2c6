"""Reads the rules of a .gitlab-ci.yml. Throughout, None means that only the server can tell."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from crewline.crew.detect.ci.gitlab import extended
from crewline.crew.detect.ci.steps import child, names, text
from crewline.forges.ci_start import Proposal, Start, Verdict, quoted
from crewline.model.syntax.yamltext import Node

_Pipeline = Mapping[str, str]
"""Its predefined variables. One that is not set is empty."""
_VALUE = r"""\$\{?\w+\}?|"[^"$]*"|'[^'$]*'|/(?:\\.|[^/\\])*/i?|null"""
_TOKEN = re.compile(rf"{_VALUE}|[=!][=~]|&&|\|\||\S")
_SOURCE = "CI_PIPELINE_SOURCE"
_TARGET = "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"


def judge(document: Node, proposal: Proposal) -> Verdict:
    default, rules = proposal.default_branch, child(document, "workflow", "rules")
    ours = _pipelines(proposal.branch, proposal.run_branch, default)
    allowed = [each for each in ours if not rules.items or _rules_allow(rules, each)]
    jobs = {
        name: replace(node, value=extended(node, document, 0))
        for name, node in document.entries.items()
        if not name.startswith(".")
    }
    jobs = {name: job for name, job in jobs.items() if {"script", "trigger", "run"} & job.entries.keys()}

    def running_in(pipelines: list[_Pipeline]) -> list[Node]:
        return [job for job in jobs.values() if any(_runs(job, p, bool(rules.items)) for p in pipelines)]

    if allowed and ("include" in document.entries or not jobs or running_in(allowed)):
        return Verdict(Start.STARTS)
    literal = proposal.run_branch if proposal.prefix is None else proposal.prefix
    regex = "/^" + re.sub(r"[^\w-]", r"\\\g<0>", literal) + "/"
    add_rule = f"add this as the first of the `rules`: - if: {quoted(f'${_TARGET} =~ {regex}')}"
    if not allowed:
        return Verdict.filtered(rules, add_rule)
    usual = [_pipelines("topic", default, default)[1], _pipelines(default, default, default)[0]]
    for job in (job for pipeline in usual for job in running_in([pipeline])):
        caution = "unless this job deploys, "
        if "rules" in job.entries:
            is_barred = ours[1] not in allowed
            for_push = (
                f"add this as the first of the `rules`: - if: {quoted(f'$CI_COMMIT_BRANCH =~ {regex}')}"
            )
            return Verdict.filtered(child(job, "rules"), caution + (for_push if is_barred else add_rule))
        if "only" in job.entries:
            return Verdict.filtered(child(job, "only"), f"{caution}let `only` take {regex}.")
        return Verdict.filtered(child(job, "except"), f"{caution}keep `except` from taking {regex}.")
    return Verdict(Start.NO_CI)


def _pipelines(branch: str, target: str, default: str) -> list[_Pipeline]:
    """Of the push, and of the merge request."""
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
    return False not in _policy(only, pipeline) and True not in _policy(excepted, pipeline)


def _policy(node: Node, pipeline: _Pipeline) -> list[bool | None]:
    """Whether each key of an `only` or an `except` holds."""
    refs = names(child(node, "refs") if node.entries else node)
    conditions = names(child(node, "variables"))
    found = [_any(_is_ref(each, pipeline) for each in refs)] if refs else []
    return found + ([_any(_holds(each, pipeline) for each in conditions)] if conditions else [])


def _is_ref(ref: str, pipeline: _Pipeline) -> bool | None:
    is_push, branch = pipeline[_SOURCE] == "push", pipeline["CI_COMMIT_REF_NAME"]
    keywords = {"branches": is_push, "pushes": is_push, "merge_requests": not is_push}
    if "@" in ref or ref.startswith("."):  # of one project only, or a reference
        return None
    if ref in keywords:
        return keywords[ref]
    return is_push and (_search(ref, branch) if ref.startswith("/") else ref == branch)


def _rules_allow(rules: Node, pipeline: _Pipeline) -> bool:
    """The first rule that holds decides."""
    for rule in rules.items:
        if not rule.entries:  # a reference
            return True
        holds = _holds(text(rule, "if"), pipeline) if "if" in rule.entries else True
        if holds is not False and text(rule, "when") != "never":
            return True
        if holds and not {"changes", "exists"} & rule.entries.keys():
            return False
    return False


def _holds(condition: str, pipeline: _Pipeline) -> bool | None:
    tokens = _TOKEN.findall(condition)
    if "(" in tokens:
        return None
    alternatives = ([_term(term, pipeline) for term in _split(each, "&&")] for each in _split(tokens, "||"))
    return _any(False if False in terms else None if None in terms else True for terms in alternatives)


def _split(tokens: list[str], operator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == operator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _term(tokens: list[str], pipeline: _Pipeline) -> bool | None:
    match [_value(tokens[0], pipeline), *tokens[1:]] if tokens else []:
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
    return "" if token == "null" else token[1:-1] if len(token) > 1 and token[0] in "\"'" else None


def _search(regex: str, name: str) -> bool | None:
    found = re.fullmatch(r"/(.*)/(i?)", regex)
    if not found or "[:" in regex:  # Python has no POSIX classes
        return None
    return bool(re.search(found[1], name, re.IGNORECASE if found[2] else 0))


def _any(values: Iterable[bool | None]) -> bool | None:
    seen = set(values)
    return True if True in seen else None if None in seen else False
