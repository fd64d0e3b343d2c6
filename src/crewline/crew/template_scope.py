"""Checks that a workflow's template uses only the names that exist at its place."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from crewline.crew.checks import check_known
from crewline.model.errors import suggestion
from crewline.model.syntax import templates
from crewline.model.syntax.yamltext import Node

_ELSEWHERE = {
    "task": 'only inside "each"',
    "result": 'only in an "approve" check',
    "item": 'only inside "for_each"',
}


@dataclass(frozen=True)
class TemplateScope:
    """The names, and the earlier steps, that a template at one place may use."""

    members: Mapping[str, Collection[str]]
    """The keys of `vars`, `inputs` and `templates`."""
    names: frozenset[str] = frozenset({"input", "inputs", "vars", "templates", "steps", "run"})
    steps: frozenset[str] = frozenset()

    def adding(self, *names: str) -> "TemplateScope":
        return replace(self, names=self.names | {*names})

    def after(self, step: str) -> "TemplateScope":
        return replace(self, steps=self.steps | {step})

    def check(self, template: str, node: Node) -> None:
        if "{" not in template:
            return
        try:
            names = templates.names(template)
            members = list(templates.members(template))
        except templates.BadTemplate as error:
            raise node.error(str(error)) from None
        except (RecursionError, ValueError):
            raise node.error("the template is too complex to read. Simplify it.") from None
        for owner, member in members:
            if owner == "steps" and owner in names and member not in self.steps:
                raise node.error(f'"steps.{member}" is not an earlier step.{self._step_hint(member)}')
            if owner in self.members and owner in names:
                check_known(owner.removesuffix("s"), member, self.members[owner], node)
        for name in sorted(names - self.names):
            hint = f" It exists {_ELSEWHERE[name]}." if name in _ELSEWHERE else suggestion(name, self.names)
            known = ", ".join(sorted(self.names))
            raise node.error(f'unknown name "{name}" in a template.{hint} Here it can use: {known}.')

    def _step_hint(self, member: str) -> str:
        for step in sorted(self.steps):
            if step.startswith(f"{member}-"):  # Jinja reads the hyphen as a minus
                return f" Write steps['{step}']."
        return suggestion(member, self.steps)
