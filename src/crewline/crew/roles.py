"""Reads role files, which are Claude Code subagent files with more keys."""

from collections.abc import Collection, Iterable

from pydantic import JsonValue, PositiveFloat

from crewline.crew.abilities import read_abilities
from crewline.crew.checks import check_backend, check_fallback_role, check_known
from crewline.crew.layers import Folder, Source
from crewline.crew.packages import globs_from_top
from crewline.crew.pages import text_of, words_of
from crewline.model.base import Form
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput
from crewline.model.policy import Policy, policy_fault
from crewline.model.role import Knowledge, Role
from crewline.model.settings import Effort, Settings, Tier
from crewline.model.syntax.forms import fill
from crewline.model.syntax.frontmatter import own_keys, split
from crewline.model.syntax.yamltext import Node

_LOOKALIKES = dict.fromkeys(
    ("mode", "modes", "role", "roles", "models", "timeout_mins", "contact", "writer", "efforts", "export")
)
"""Keys that resemble ours but are not typos, so they are ignored without an error."""


class RoleFrontMatter(Form):
    name: str | None = None
    description: str | None = None
    contract: str | None = None
    backend: str | None = None
    model: str | list[str] | None = None
    tier: Tier | None = None
    effort: JsonValue = None
    tools: str | list[str] | dict[str, JsonValue] | None = None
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
    """Every role by name. A higher layer's role replaces a lower layer's of the same name."""
    found: dict[str, tuple[Role, Node]] = {}
    for folder in folders:
        below = {name: role for name, (role, _) in found.items()}
        for source in folder.roles():
            role, head = read_role(source)
            # A file named like a lower layer's role replaces it, whatever `name` the file states.
            if source.path.stem in below and source.path.parent == folder.path / "agents":
                role = role.model_copy(update={"name": source.path.stem})
            if role.name in below and role.contract is None:  # workflows rely on that contract
                role = role.model_copy(update={"contract": below[role.name].contract})
            if folder.package and role.writes:
                role = role.model_copy(update={"writes": globs_from_top(role.writes, folder.package)})
            if role.name in found and (first := found[role.name][0]) is not below.get(role.name):
                raise head.at("name").error(
                    f'repeated role "{role.name}": {first.file} also defines it. Rename one.'
                )
            found[role.name] = role, head
    roles = {name: role for name, (role, _) in sorted(found.items())}
    for role, head in found.values():
        check_backend(role.backend, settings, head.at("backend"))
        check_known("contract", role.contract or Contract.WORK, {*Contract, *contracts}, head.at("contract"))
        if role.fallback:
            check_fallback_role(role, role.fallback, roles, head.at("fallback"))
        if fault := policy_fault(role.on_failure, bool(role.fallback), role.max_age_s):
            raise head.at("on_failure").error(f"{fault}.")
        for index, rule in enumerate(role.rules):
            check_known("rule", rule, {*rules, "*"}, head.at("rules", index))
    return roles


def read_role(source: Source) -> tuple[Role, Node]:
    """The role, and its front matter for errors to point at."""
    page = split(source.text(), source.shown, RoleFrontMatter.model_fields, prose="description", shared=True)
    front = fill(RoleFrontMatter, own_keys(page.head, RoleFrontMatter.model_fields, _LOOKALIKES))
    if not page.body.strip():
        raise BadInput("the role has no prompt. Write its instructions as the file's body.", source.shown)
    abilities = read_abilities(page.head)
    role = Role(
        name=(front.name or "").strip() or source.path.stem.removesuffix(".agent").removesuffix(".chatmode"),
        description=(front.description or "").strip(),
        contract=_contract(front.contract),
        mcp_servers=servers_of(page.head),
        **front.model_dump(include={"timeout_s", "max_cost_usd", "on_failure", "fallback", "max_age_s"}),
        backend=front.backend or None,
        model=model_of(page.head),
        tier=front.tier,
        effort=_effort(front.effort),
        tools=None if abilities.tools is None else abilities.tools + abilities.unknown,
        writes=abilities.writes if front.writes is None else front.writes,
        rules=front.rules,
        knowledge=front.knowledge,
        prompt=page.body.strip(),
        layer=source.layer,
        file=source.shown,
    )
    return role, page.head


def _contract(name: str | None) -> str | None:
    """A built-in contract's name may be in any letter case."""
    return name.lower() if name and name.lower() in list(Contract) else name or None


def _effort(given: JsonValue) -> Effort | None:
    """An unknown value is ignored, since other tools use the same key with more values."""
    return next((level for level in Effort if level == str(given).lower()), None)


def model_of(head: Node) -> str | None:
    """The role's model. Of a list, as Copilot allows, it is the first."""
    models = head.at("model").items if head.get("model") else []
    model = str(models[0].value) if models else text_of(head, "model")
    return None if model.lower() in ("", "inherit") else model


def servers_of(head: Node) -> list[str]:
    """The names of the role's MCP servers. If the file defines a server in place, only its name is used."""
    node = head.get("mcp_servers")
    entries = (node.items or [node]) if node else []
    return [name for each in entries for name in each.entries or words_of(each)]
