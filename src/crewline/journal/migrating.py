"""Brings the tables of an earlier release up to date."""

from pathlib import Path

from alembic import command, config, util
from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from crewline.model.errors import CrewlineError, Fault


def migrate(connection: Connection, name: str) -> None:
    """Upgrade the tables. The caller must keep other processes out."""
    settings = config.Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    settings.set_main_option("script_location", str(folder).replace("%", "%%"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise CrewlineError(f"{name} was written by a newer crewline. Upgrade crewline to open it.") from None


def migrate_file(file: Path, wait_s: float) -> None:
    """Migrate an SQLite file, in one transaction."""
    url = URL.create("sqlite", database=str(file))
    try:
        with create_engine(url, connect_args={"timeout": wait_s}, poolclass=NullPool).begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver opens no transaction for DDL
            migrate(connection, str(file))
    except DBAPIError as error:
        raise Fault(f"the journal {file} can't be used: {error.orig}") from error
