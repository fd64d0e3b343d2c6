import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, inspect

from crewline.journal.journal import Journal
from crewline.journal.migrating import migrate
from crewline.journal.tables import metadata
from crewline.model.errors import CrewlineError, Fault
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


def layout(connection):
    found = inspect(connection)
    return {
        table: (
            [(each["name"], str(each["type"]), each["nullable"]) for each in found.get_columns(table)],
            found.get_pk_constraint(table)["constrained_columns"],
            sorted(found.get_unique_constraints(table), key=str),
            found.get_indexes(table),
        )
        for table in found.get_table_names()
    }, connection.exec_driver_sql("SELECT * FROM alembic_version").all()


def test_a_new_file_has_the_tables_that_the_migrations_give(journal, tmp_path):
    new = create_engine(f"sqlite:///{tmp_path}/journal.sqlite", poolclass=NullPool)
    with create_engine("sqlite://").connect() as migrated, new.connect() as made:
        migrate(migrated, "the journal")
        assert layout(made) == layout(migrated)


def test_a_file_of_the_first_release_is_migrated_and_keeps_its_events(journal, tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database:
        database.executescript(
            "DROP TABLE shared; DROP TABLE workers; DROP TABLE transcripts;"
            "ALTER TABLE runs DROP COLUMN driver; UPDATE alembic_version SET version_num = '0001'"
        )
    with closing(Journal(tmp_path)) as opened:
        opened.note_branch("mine", "r")
        assert opened.read(opened.find("mine"))[0].event == CancelRequested()


def test_events_are_appended_all_or_none(journal):
    first, second = StepFinished(key="a", value=1), StepFinished(key="b", value=2)
    assert journal.append("r", first) and not journal.append("r", second, first)
    assert [each.event for each in journal.read("r")] == [CancelRequested(), first]


def test_a_file_that_is_no_database_is_a_fault(tmp_path):
    (tmp_path / "journal.sqlite").write_text("not a database" * 100)
    with pytest.raises(Fault, match=r"journal\.sqlite can't be used"):
        Journal(tmp_path)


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


@pytest.mark.parametrize(
    ("used", "unused"),
    [
        ("crewline.cli.summary", {"crewline.engine", "sqlalchemy", "asyncio"}),
        ("crewline.runs.start, crewline.runs.outset", {"crewline.engine"}),
        ("crewline.cli.driving", {"sqlalchemy", "alembic", "tomlkit", "crewline.crew.detect"}),
    ],
)
def test_a_command_does_not_import_what_is_slow_and_not_needed(journal, tmp_path, used, unused):
    code = f"import sys, pathlib, {used}; crewline.journal.journal.Journal(pathlib.Path()).read('r')"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    modules = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert not unused.intersection(modules.split())
