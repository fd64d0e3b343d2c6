"""The ways in which people write a gate's `dir` and `paths`."""

import pytest

from crewline.model.settings import Gate
from crewline.proof.gate_paths import covering


@pytest.mark.parametrize("typed", ["apps/api", "./apps/api/", "apps\\api", "apps//api", " apps/web/../api"])
def test_a_folder_has_one_spelling(typed):
    gate = Gate(name="a", run="b", dir=typed, paths=[typed])
    assert gate.dir == "apps/api"
    assert covering([gate], ["apps/api/src/x.py"]) and not covering([gate], ["apps/api2/x.py"])
    assert Gate.model_validate_json(gate.model_dump_json()) == gate


@pytest.mark.parametrize("paths", [["."], ["./"], ["!docs"], ["**", "!docs/**"], ["./api"], ["*.py"]])
def test_globs_that_cover_a_file(paths):
    assert covering([Gate(name="a", run="b", paths=paths)], ["api/x.py"])


def test_a_gate_with_neither_key_is_stored_as_in_earlier_releases():
    stored = '{"name":"a","run":"b","fix":null,"tests":null,"serial":false,"sandbox":null}'
    assert (
        Gate(name="a", run="b").model_dump_json()
        == Gate(name="a", run="b", dir=".").model_dump_json()
        == stored
    )
