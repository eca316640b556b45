import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import passdown
from passdown.storage import schema, tables


def test_the_migrations_produce_the_tables_that_the_code_uses(mem, backend, target):
    url = f"sqlite:///{target}" if backend == "sqlite" else target.replace("postgresql", "postgresql+psycopg")
    engine = create_engine(url)
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
    engine.dispose()

    assert {table.primary_key.columns[0].name for table in tables.metadata.tables.values()} == {"tenant"}


def test_a_newer_format_is_refused(mem, open_store, sql):
    mem.close()
    sql("UPDATE passdown_format SET version_num = '0999'")

    with pytest.raises(passdown.Unavailable, match=r"format 0999.*upgrade passdown"):
        open_store()


def test_a_newer_file_is_left_untouched(tmp_path):
    passdown.open(path := tmp_path / "plant.db").close()
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        connection.execute("UPDATE passdown_format SET version_num = '0999'")
    before = path.read_bytes()

    with pytest.raises(passdown.Unavailable):
        passdown.open(path, pack="fab")
    assert path.read_bytes() == before


def test_a_migration_that_fails_midway_leaves_nothing(open_store, monkeypatch):
    def fail(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("alembic.op.create_index", fail)
        open_store()

    assert open_store().remember("fine").version == 1


def test_a_store_keeps_its_zone_and_its_pack(open_store, caplog):
    open_store().close()
    mem = open_store(pack=None, timezone="America/Chicago")

    assert (mem.health().timezone, mem.health().pack) == ("Asia/Shanghai", "fab")
    assert "America/Chicago is not used" in caplog.text
    assert open_store(pack=None, tenant="new").health().pack == "general"
