import pytest

from crewline.model.calls import Access
from crewline.model.contracts import Contract
from crewline.model.jobs import AgentJob, Recipe
from crewline.model.settings import BackendSettings, Limits


@pytest.fixture
def make_job():
    def make(kind, run=None, **fields):
        defaults = {"model": None, "access": Access.FULL, "tools": None, "commands": []}
        return AgentJob(
            run="run",
            key="key",
            task=None,
            commit="0" * 40,
            recipe=Recipe(),
            limits=Limits(),
            role="developer",
            contract=Contract.WORK,
            attempt=1,
            prompt="blob",
            backend=BackendSettings(kind=kind, run=run),
            **defaults | fields,
        )

    return make
