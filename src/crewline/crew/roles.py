"""Reads role files, which are Claude Code subagent files with more keys."""

import re
from collections.abc import Collection, Iterable

from pydantic import JsonValue, PositiveFloat

from crewline.crew.checks import check_backend, check_known, check_stand_in
from crewline.crew.layers import Folder, Source
from crewline.model.base import Form
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput
from crewline.model.forms import fill
from crewline.model.frontmatter import ours, split
from crewline.model.policy import Policy, policy_fault
from crewline.model.role import Knowledge, Role
from crewline.model.settings import Settings, Tier
from crewline.model.yamltext import Node

_LOOKALIKES = dict.fromkeys(("mode", "modes", "roles"))


class FrontMatter(Form):
    name: str | None = None
    description: str | None = None
    contract: str | None = None
    backend: str | None = None
    model: str | None = None
    tier: Tier | None = None
    tools: str | list[str] | None = None
    writes: list[str] | None = None
    rules: list[str] = []
    knowledge: list[Knowledge] = []
    mcp_servers: JsonValue = None
    timeout_s: PositiveFloat | None = None
    max_cost_usd: PositiveFloat | None = None
    on_failure: Policy | None = None
    fallback: str | None = None
    max_age_s: PositiveFloat | None = None


def read_roles(
    folders: Iterable[Folder], settings: Settings, rules: Collection[str], contracts: Collection[str]
) -> dict[str, Role]:
    found: dict[str, tuple[Role, Node]] = {}
    for folder in folders:
        below = set(found)
        for source in folder.files("agents/**/*", (".md",)):
            role, head = read_role(source)
            if source.path.stem in below:  # it replaces that role, whatever it calls itself
                role = role.model_copy(update={"name": source.path.stem})
            if role.name in found and (first := found[role.name][0]).layer is role.layer:
                raise head.at("name").error(f'repeated role "{role.name}": {first.file} also defines it.')
            found[role.name] = role, head
    for role, head in found.values():
        check_backend(role.backend, settings, head.at("backend"))
        check_known("contract", role.contract or Contract.WORK, {*Contract, *contracts}, head.at("contract"))
        if role.fallback:
            check_stand_in(
                role, role.fallback, {name: each for name, (each, _) in found.items()}, head.at("fallback")
            )
        if fault := policy_fault(role.on_failure, bool(role.fallback), role.max_age_s):
            raise head.at("on_failure").error(f"{fault}.")
        for index, rule in enumerate(role.rules):
            check_known("rule", rule, {*rules, "*"}, head.at("rules", index))
    return {name: role for name, (role, _) in sorted(found.items())}


def read_role(source: Source) -> tuple[Role, Node]:
    page = split(source.text(), source.shown, FrontMatter.model_fields, prose="description")
    front = fill(FrontMatter, ours(page.head, FrontMatter.model_fields, _LOOKALIKES))
    if not page.body.strip():
        raise BadInput("the role has no prompt. Write its instructions as the file's body.", source.shown)
    role = Role(
        name=(front.name or "").strip() or source.path.stem,
        description=(front.description or "").strip(),
        contract=_contract(front.contract),
        mcp_servers=_servers(front.mcp_servers),
        **front.model_dump(include={"timeout_s", "max_cost_usd", "on_failure", "fallback", "max_age_s"}),
        backend=front.backend or None,
        model=None if not front.model or front.model.lower() == "inherit" else front.model,
        tier=front.tier,
        tools=_tools(front.tools) if isinstance(front.tools, str) else front.tools,
        writes=front.writes,
        rules=front.rules,
        knowledge=front.knowledge,
        prompt=page.body.strip(),
        layer=source.layer,
        file=source.shown,
    )
    return role, page.head


def _contract(name: str | None) -> str | None:
    return name.lower() if name and name.lower() in list(Contract) else name or None


def _servers(value: JsonValue) -> list[str]:
    """Other tools' files also define servers in place. Only names count here."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [each.strip() for each in items if isinstance(each, str) and each.strip()]


def _tools(text: str) -> list[str]:
    # The comma in `Bash(git add, git diff)` separates nothing.
    return [tool for part in re.findall(r"(?:\([^()]*\)|[^,])+", text) if (tool := part.strip())]
