"""Own schemes, assignments by task, and imports that hold up nobody and can be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("parent", "scheme"):
        op.add_column("decisions", sa.Column(name, sa.Text, nullable=False, server_default=""))
    both = '["links", "sentences"]'
    op.add_column("assignments", sa.Column("tasks", sa.JSON, nullable=False, server_default=both))
    op.create_table(
        "codebook_changes",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("what", sa.Text, nullable=False),
        sa.Column("before", sa.JSON, nullable=False),
    )
    _move_labels_into_codebook()
    op.add_column("streams", sa.Column("source_id", sa.Text))
    op.add_column("streams", sa.Column("accounts", sa.JSON))
    op.add_column("decisions", sa.Column("imported", sa.Integer))
    op.create_table(
        "import_parts",
        sa.Column(
            "stream", sa.Integer, sa.ForeignKey("streams.pk", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("before", sa.JSON),
    )
    op.create_table(
        "import_claim", sa.Column("stamp", sa.BigInteger, primary_key=True, autoincrement=False)
    )
    as_in_postgres = {"fk": "%(table_name)s_%(column_0_name)s_fkey"}
    with op.batch_alter_table("messages", naming_convention=as_in_postgres) as messages:
        messages.drop_constraint("messages_stream_fkey", type_="foreignkey")


def _move_labels_into_codebook() -> None:
    settings = sa.table("settings", sa.column("name"), sa.column("value", sa.JSON))
    labels = op.get_bind().scalar(sa.select(settings.c.value).filter_by(name="labels"))
    if labels is not None:
        own = {} if isinstance(labels, str) else {"own_labels": labels["labels"]}
        codebook = {"label_set": "custom" if own else labels} | own
        moved = settings.update().filter_by(name="labels").values(name="codebook", value=codebook)
        op.get_bind().execute(moved)
