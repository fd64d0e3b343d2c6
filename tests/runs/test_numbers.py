"""No number that a person can type in the settings makes a run crash."""

import json

import pytest

from crewline.model.errors import BadInput
from crewline.model.forge import ForgeSettings
from crewline.model.settings import Limits, Settings
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import parse


def numbers(model):
    properties = model.model_json_schema()["properties"]
    kinds = {
        name: {each.get("type") for each in field.get("anyOf", [field])} for name, field in properties.items()
    }
    return [name for name in kinds if kinds[name] & {"number", "integer"} and name != "version"]


@pytest.mark.parametrize("typed", ["1e999", "inf", "nan", "1e300", "9" * 400])
def test_a_number_too_large_to_store_is_cut_down_or_refused_with_its_line(typed):
    places = [f"\n{name}" for name in numbers(Settings)]
    places += [f"limits:\n  {name}" for name in numbers(Limits)]
    places += [f"forge:\n  {name}" for name in numbers(ForgeSettings)]
    assert "limits:\n  idle_s" in places
    for place in places:
        name = place.split()[-1]
        try:
            settings = fill(Settings, parse(f"{place}: {typed}\n", "crewline.yaml"))
        except BadInput as error:
            assert f'crewline.yaml:2: "{name}"' in str(error)
        else:
            section = getattr(settings, place.partition(":")[0]) if ":" in place else settings
            assert getattr(section, name) in (None, 10**9)


def test_an_endless_limit_is_no_limit(shop):
    shop.settings(limits={"idle_s": "1e999", "budget_usd": "inf"})
    shop.tasks(a=[])
    assert shop.run().state == "done"


def test_a_run_ends_with_the_largest_numbers_that_are_taken(shop):
    largest = 10**18 - 1000
    shop.settings(parallel=largest, limits=dict.fromkeys(numbers(Limits), largest))
    settings = json.loads((shop.root / ".ai/crewline.yaml").read_text())
    settings["backends"]["scripted"]["parallel"] = largest
    shop.settings(**settings)
    shop.tasks(a=[])
    assert shop.run().state == "done"
    assert shop.status().state == "done"
