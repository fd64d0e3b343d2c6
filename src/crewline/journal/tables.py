"""The tables as they are today. A change here needs a migration, and the same change in sqlite.py."""

from sqlalchemy import Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text, UniqueConstraint

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("key", Text),
    Column("driver", Text),
    UniqueConstraint("id", name="runs_id"),
    UniqueConstraint("key", name="runs_key"),
)
events = Table(
    "events",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("run", Text, nullable=False),
    Column("at", Float, nullable=False),
    Column("type", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("once", Text().with_variant(Text(collation="C"), "postgresql")),  # searched by range
    Column("data", Text, nullable=False),
    UniqueConstraint("run", "once", name="events_once"),
    Index("events_of_run", "run", "seq"),
)
blobs = Table(
    "blobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
shared = Table(
    "shared",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("at", Float, nullable=False),
    Column("value", Text, nullable=False),
    Index("shared_by_name", "name", "seq"),
)
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("until", Float, nullable=False),
)
transcripts = Table(
    "transcripts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
