"""Alembic's entry point: runs migrations on the connection that `schema` opened."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
