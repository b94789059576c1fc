"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _in_stream() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["stream"], ["streams.pk"], ondelete="CASCADE")


def upgrade() -> None:
    text, integer, boolean = sa.Text, sa.Integer, sa.Boolean
    op.create_table(
        "settings", *_required(name=text, value=sa.JSON), sa.PrimaryKeyConstraint("name")
    )
    op.create_table(
        "streams",
        *_required(pk=integer, id=text, origin=text, fingerprint=text, opening=text, haystack=text),
        *_required(size=integer, sentences=integer, edition=sa.BigInteger, revision=sa.BigInteger),
        sa.Column("title", text),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("id"),
        sa.Index("ix_streams_origin", "origin"),
        sa.Index("ix_streams_fingerprint", "fingerprint"),
    )
    op.create_table(
        "messages",
        *_required(stream=integer, position=integer, id=text, record=text),
        _in_stream(),
        sa.PrimaryKeyConstraint("stream", "position"),
        sa.UniqueConstraint("stream", "id", name="one_message_an_id"),
    )
    op.create_table(
        "decisions",
        *_required(seq=integer, stream=integer, message=text, annotator=text, adjudication=boolean),
        *_required(kind=text, start=integer, end=integer, assisted=boolean, stale=boolean),
        *_required(time=sa.Double),
        sa.Column("value", sa.JSON),
        sa.Column("suggestion", sa.JSON),
        sa.Column("client", text),
        sa.Column("number", integer),
        sa.Column("part", integer),
        sa.Column("step", text),
        sa.Column("previous", sa.JSON),
        _in_stream(),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("client", "number", "part", name="one_decision_an_edit"),
        sa.Index("decisions_by_message", "stream", "message"),
        sa.Index("decisions_in_order", "stream", "seq"),
    )
    op.create_table(
        "people",
        *_required(name=text, role=text),
        sa.Column("token_hash", text, unique=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "assignments",
        *_required(annotator=text, stream=integer, start=integer, stop=integer, blind=boolean),
        _in_stream(),
        sa.PrimaryKeyConstraint("annotator", "stream", "start"),
        sa.Index("assignments_by_stream", "stream"),
    )
