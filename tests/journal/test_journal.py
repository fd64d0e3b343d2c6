import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from crewline.journal.database import migrate
from crewline.journal.journal import Journal
from crewline.journal.tables import metadata
from crewline.model.errors import CrewlineError
from crewline.model.events import CancelRequested, StepFinished


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as opened:
        opened.create("r", None, CancelRequested())
        yield opened


def test_the_migrations_give_the_tables_of_today():
    with create_engine("sqlite://").connect() as connection:
        migrate(connection, "the journal")
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_step_is_recorded_once_with_any_text(journal):
    step = StepFinished(key="a/\udcff", value={"text": "'; DROP TABLE events; \0 ё"})
    assert journal.append("r", step)
    assert not journal.append("r", step.model_copy(update={"value": 2}))
    assert journal.read("r")[-1].event == step


@pytest.mark.parametrize(
    "change", ["UPDATE alembic_version SET version_num = '9999'", "UPDATE events SET version = 99"]
)
def test_a_newer_journal_is_refused(journal, tmp_path, change):
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database, database:
        database.execute(change)
    with pytest.raises(CrewlineError, match="newer crewline"):
        Journal(tmp_path).read("r")


def test_reading_runs_does_not_import_the_engine():
    code = "import sys, crewline.runs.project, crewline.cli.summary; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "crewline.journal" in modules and "crewline.engine" not in modules
