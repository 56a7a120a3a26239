"""The tables, and the connection to them."""

import sqlite3
from functools import cache

import sqlalchemy as sa
from sqlalchemy.schema import CreateTable

from .settings import settings

metadata = sa.MetaData()

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner_id", sa.String, nullable=False),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("example", sa.String),
    sa.Column("created", sa.Double, nullable=False),
)

# Every revision is a row, so that two writers of the same revision collide on the key.
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("project_id", sa.String, primary_key=True),
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("undo_to", sa.Integer, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("key", sa.String, nullable=False, unique=True),
    sa.Column("owner_id", sa.String, nullable=False),
    sa.Column("project_id", sa.String, nullable=False),
    sa.Column("order", sa.LargeBinary, nullable=False),
    sa.Column("state", sa.String, nullable=False),
    sa.Column("progress", sa.Double, nullable=False, default=0.0),
    sa.Column("message", sa.Text, nullable=False, default=""),
    sa.Column("heartbeat", sa.Double, nullable=False),
)


@cache
def engine() -> sa.Engine:
    path = settings().home / "ridelens.sqlite"
    made = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 30}
    )

    @sa.event.listens_for(made, "connect")
    def use_write_ahead_log(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")

    with made.begin() as connection:
        for table in metadata.sorted_tables:
            connection.execute(CreateTable(table, if_not_exists=True))
    return made
