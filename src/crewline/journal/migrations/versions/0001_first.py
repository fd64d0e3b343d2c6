"""Runs, events and blobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.UniqueConstraint("id", name="runs_id"),
        sa.UniqueConstraint("key", name="runs_key"),
    )
    op.create_table(
        "events",
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("once", sa.Text),
        sa.Column("data", sa.Text, nullable=False),
        sa.UniqueConstraint("run", "once", name="events_once"),
    )
    op.create_index("events_of_run", "events", ["run", "seq"])
    op.create_table(
        "blobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
