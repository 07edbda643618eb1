"""Speech and on-screen text, with their full-text index."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
# Terms come ready made, so neither database is asked to parse or fold them.
FULL_TEXT = {
    "postgresql": [
        "ALTER TABLE excerpt ADD COLUMN fulltext tsvector"
        " GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED",
        "CREATE INDEX fulltext ON excerpt USING gin (fulltext)",
    ],
    "sqlite": [
        "CREATE VIRTUAL TABLE fulltext USING fts5"
        "(terms, content=excerpt, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
        "CREATE TRIGGER excerpt_added AFTER INSERT ON excerpt BEGIN"
        " INSERT INTO fulltext (rowid, terms) VALUES (new.id, new.terms); END",
        "CREATE TRIGGER excerpt_removed AFTER DELETE ON excerpt BEGIN"
        " INSERT INTO fulltext (fulltext, rowid, terms) VALUES ('delete', old.id, old.terms); END",
    ],
}


def upgrade() -> None:
    op.add_column("installation", sa.Column("layers", sa.JSON(), nullable=False, server_default='["visual"]'))
    op.add_column("installation", sa.Column("speech_model", sa.String()))
    op.add_column("installation", sa.Column("text_model", sa.String()))
    op.add_column("video", sa.Column("subtitles", sa.String()))
    op.add_column("run", sa.Column("subtitles", sa.String()))
    op.create_index("ix_job_library_id_kind", "job", ["library_id", "kind"])
    op.create_table(
        "passage",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("words", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_passage_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_passage"),
    )
    op.create_index("ix_passage_run_id_id", "passage", ["run_id", "id"])
    op.create_table(
        "excerpt",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("passages", sa.JSON(), nullable=False),
        sa.Column("terms", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_excerpt_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_excerpt"),
    )
    op.create_index("ix_excerpt_run_id", "excerpt", ["run_id"])
    for statement in FULL_TEXT[op.get_bind().dialect.name]:
        op.execute(statement)
