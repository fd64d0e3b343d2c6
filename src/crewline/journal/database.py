"""Opens the SQLite file, and brings its schema up to date."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from crewline.journal.tables import REVISION
from crewline.model.errors import CrewlineError


def connect(file: Path) -> Engine:
    file.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def _configure(connection: sqlite3.Connection, _: object) -> None:
        # With WAL this survives any kill. A power cut may lose the last events, but never the file.
        connection.execute("PRAGMA synchronous=NORMAL")

    if _revision(engine) != REVISION:
        _migrate(engine, file)
    return engine


def _revision(engine: Engine) -> str | None:
    """Asked by hand, since importing Alembic would double the time of `status`."""
    with engine.connect() as connection:
        try:
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        except OperationalError:
            return None


def _migrate(engine: Engine, file: Path) -> None:
    from alembic import command, config, util
    from filelock import FileLock

    with FileLock(file.with_suffix(".lock")), engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver opens no transaction for DDL
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        try:
            command.upgrade(settings, "head")
        except util.CommandError:
            raise CrewlineError(f"{file} was written by a newer crewline. Upgrade to open it.") from None
        connection.commit()
