"""Checks the templates under `git:` in the settings, by filling them in with examples."""

from collections.abc import Collection

from crewline.model.errors import suggestion
from crewline.model.habits import GitSettings, branch_values, name_fault, subject_values
from crewline.model.syntax import templates
from crewline.model.syntax.yamltext import Node

_TASK_MEMBERS = ("task.id", "task.title")


def check_git_templates(git: GitSettings, node: Node) -> None:
    for key, check in (("branch", _check_branch), ("subject", _check_subject)):
        if key in git.model_fields_set:
            try:
                check(getattr(git, key), node.at(key))
            except templates.BadTemplate as error:
                raise node.at(key).error(str(error)) from None
            except (RecursionError, ValueError):
                raise node.at(key).error("the template is too complex to read. Simplify it.") from None


def _check_branch(template: str, node: Node) -> None:
    values = branch_values("Export a report", "7f3k2", "fix", "2030-01-31")
    _check_known(templates.names(template), values, "branch", node)
    name = templates.render(template, values).strip()
    if fault := name_fault(name):
        raise node.error(f'"branch" gives names such as "{name[:80]}", which git does not allow: {fault}.')


def _check_subject(template: str, node: Node) -> None:
    values = subject_values("export", "Export a report", "", "Export a report", {})
    _check_known(templates.names(template), values, "subject", node)
    of_task = {f"task.{member}" for owner, member in templates.members(template) if owner == "task"}
    _check_known(of_task, _TASK_MEMBERS, "subject", node)
    # Inputs are known only once a run starts, and the template is tried then.
    if "inputs" not in templates.names(template) and not templates.render(template, values).strip():
        raise node.error('"subject" gives an empty subject. Write one, or remove the key.')


def _check_known(read: Collection[str], known: Collection[str], key: str, node: Node) -> None:
    for name in sorted(set(read) - set(known)):
        can_read = ", ".join(sorted(known))
        raise node.error(
            f'unknown name "{name}" in "{key}".{suggestion(name, known)} The template can use: {can_read}.'
        )
