"""Copying built-in files into .ai/."""

import json
from importlib.resources import files

import pytest

from crewline.crew.load import load_crew
from crewline.model.errors import BadInput
from crewline.setup.eject import built_in, eject


@pytest.mark.slow
def test_an_ejected_role_replaces_the_built_in_one_and_is_never_overwritten(shop):
    assert "developer" in shop.says("eject")
    path = ".ai/agents/developer.md"
    assert path in shop.says("eject", "developer", may_write=[path])
    assert (shop.root / path).read_bytes() == (files("crewline.builtin") / "agents/developer.md").read_bytes()
    layers = {role["name"]: role["layer"] for role in json.loads(shop.says("roles", "--json"))}
    assert layers["developer"] == "project"
    shop.write({path: "Mine."})
    assert "already your role" in shop.says("eject", "developer", code=2)


def test_a_crew_of_nothing_but_copies_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for kind, names in built_in().items():
        for name in names:
            eject(tmp_path, f"{kind}/{name}")
    crew = load_crew(tmp_path)
    assert {role.layer for role in crew.roles.values()} == {"project"} and not crew.starter_rules


@pytest.mark.parametrize(
    ("name", "own", "said"),
    [
        ("spec", None, "workflow/spec or template/spec"),
        ("develper", None, 'Did you mean "developer"?'),
        ("workflow/featur", None, 'Did you mean "workflow/feature"?'),
        ("../prompts/context", None, "nothing built in"),
        ("fix", "workflows/fix.yml", "already your workflow"),
        ("planner", "agents/team/mine.md", "already your role"),
    ],
)
def test_what_it_refuses(tmp_path, name, own, said):
    if own:
        (tmp_path / ".ai" / own).parent.mkdir(parents=True)
        (tmp_path / ".ai" / own).write_text("---\nname: planner\n---\nPlan.")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(BadInput) as refusal:
        eject(tmp_path, name)
    assert said in str(refusal.value) and sorted(tmp_path.rglob("*")) == before
