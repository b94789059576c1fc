"""Throw-away databases on the PostgreSQL server that THREADWISE_TEST_POSTGRES names."""

import os
import secrets
from contextlib import contextmanager

import sqlalchemy as sa

SERVER = os.environ.get("THREADWISE_TEST_POSTGRES")


@contextmanager
def new_database():
    url = sa.make_url(SERVER).set(drivername="postgresql+psycopg")
    name = f"threadwise_{secrets.token_hex(6)}"
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
