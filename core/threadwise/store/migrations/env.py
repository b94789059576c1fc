"""Alembic's entry. The caller's transaction holds every step, so a failure changes nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
