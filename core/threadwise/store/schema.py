"""The tables as they are today. Every change here needs a migration in `migrations/versions`."""

import sqlalchemy as sa

metadata = sa.MetaData()


def _stream_column(*, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("streams.pk", ondelete="CASCADE")
    return sa.Column("stream", sa.Integer, owner, nullable=False, primary_key=primary_key)


settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

streams = sa.Table(
    "streams",
    metadata,
    sa.Column("pk", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("origin", sa.Text, nullable=False, index=True),  # Its id in the imported file.
    sa.Column("fingerprint", sa.Text, nullable=False, index=True),  # Of its first message.
    sa.Column("source_id", sa.Text),  # As `Stream.source_id`.
    sa.Column("accounts", sa.JSON),  # As `Stream.accounts`.
    sa.Column("title", sa.Text),
    sa.Column("opening", sa.Text, nullable=False),
    sa.Column("haystack", sa.Text, nullable=False),  # Id, title and opening, case-folded.
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("sentences", sa.Integer, nullable=False),
    # Random stamps for caches: `edition` changes with the messages, `revision` with anything.
    sa.Column("edition", sa.BigInteger, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
)

messages = sa.Table(
    "messages",
    metadata,
    sa.Column("stream", sa.Integer, primary_key=True),  # No foreign key: see `import_ahead`.
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("record", sa.Text, nullable=False),  # JSON, with the reference at its top level.
    sa.UniqueConstraint("stream", "id", name="one_message_an_id"),
)

decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    _stream_column(),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("annotator", sa.Text, nullable=False),
    sa.Column("adjudication", sa.Boolean, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("start", sa.Integer, nullable=False),
    sa.Column("end", sa.Integer, nullable=False),
    sa.Column("parent", sa.Text, nullable=False, server_default=""),
    sa.Column("scheme", sa.Text, nullable=False, server_default=""),  # Its id.
    sa.Column("value", sa.JSON(none_as_null=True)),  # Null withdraws the decision.
    sa.Column("assisted", sa.Boolean, nullable=False),
    sa.Column("suggestion", sa.JSON(none_as_null=True)),
    sa.Column("stale", sa.Boolean, nullable=False),  # Made on an outdated view: kept, not applied.
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("client", sa.Text),  # Null for imported decisions.
    sa.Column("number", sa.Integer),
    sa.Column("part", sa.Integer),  # One key can decide several items.
    sa.Column("step", sa.Text),  # "do", "undo", "redo", or "mend" for a carried label.
    sa.Column("previous", sa.JSON(none_as_null=True)),  # The value that it replaced.
    sa.Column("imported", sa.Integer),  # The number of the import that brought it.
    sa.UniqueConstraint("client", "number", "part", name="one_decision_an_edit"),
    sa.Index("decisions_by_message", "stream", "message"),
    sa.Index("decisions_in_order", "stream", "seq"),
)

people = sa.Table(
    "people",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("token_hash", sa.Text, unique=True),
)

assignments = sa.Table(
    "assignments",
    metadata,
    sa.Column("annotator", sa.Text, primary_key=True),
    _stream_column(primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    sa.Column("stop", sa.Integer, nullable=False),
    sa.Column("blind", sa.Boolean, nullable=False),
    sa.Column("tasks", sa.JSON, nullable=False, server_default='["links", "sentences"]'),  # Ids.
    sa.Index("assignments_by_stream", "stream"),
)

import_parts = sa.Table(
    "import_parts",
    metadata,
    _stream_column(primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
    # What undoing must put back in a stream that was extended. Null for one that was made.
    sa.Column("before", sa.JSON(none_as_null=True)),
)

import_claim = sa.Table(
    "import_claim",
    metadata,
    sa.Column("stamp", sa.BigInteger, primary_key=True, autoincrement=False),
)

codebook_changes = sa.Table(
    "codebook_changes",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("what", sa.Text, nullable=False),
    sa.Column("before", sa.JSON, nullable=False),  # The codebook's definitions.
)
