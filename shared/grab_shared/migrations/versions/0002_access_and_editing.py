"""Access, collections, sources, resumable uploads and webhooks, and what they add to a video."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

EPOCH = "1970-01-01 00:00:00.000000"  # SQLite adds a column only with a constant for its default


def upgrade() -> None:
    op.create_table(
        "allowance",
        sa.Column("principal_id", sa.String(), nullable=False),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("taken", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("principal_id", name="pk_allowance"),
    )
    op.create_table(
        "api_key",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("library_ids", sa.JSON(), nullable=False),
        sa.Column("requests_per_minute", sa.Integer()),
        sa.Column("max_upload_size", sa.BigInteger()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_api_key"),
        sa.UniqueConstraint("digest", name="uq_api_key_digest"),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("principal_id", sa.String(), nullable=False),
        sa.Column("principal_name", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("library_id", sa.String()),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("request_id", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_library_id_id", "audit", ["library_id", "id"])
    op.create_table(
        "receipt",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("made_id", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_receipt"),
    )
    op.create_index("ix_receipt_expires_at", "receipt", ["expires_at"])
    op.create_table(
        "ticket",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("principal_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("groups", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_ticket"),
    )
    op.create_table(
        "upload",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("arrival", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("received", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("video_id", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_upload"),
    )
    op.create_table(
        "webhook",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("library_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_webhook"),
    )
    op.create_table(
        "collection",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("shared_with", sa.String()),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["shared_with"], ["library.id"], name="fk_collection_shared_with"),
        sa.PrimaryKeyConstraint("id", name="pk_collection"),
    )
    op.create_index("ix_collection_owner", "collection", ["owner"])
    op.create_table(
        "source",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("library_id", sa.String(), nullable=False),
        sa.Column("location", sa.String(), nullable=False),
        sa.Column("poll_seconds", sa.Integer(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("scanned_at", sa.DateTime(timezone=True)),
        sa.Column("error", sa.String()),
        sa.ForeignKeyConstraint(["library_id"], ["library.id"], name="fk_source_library_id"),
        sa.PrimaryKeyConstraint("id", name="pk_source"),
    )
    op.create_table(
        "upload_part",
        sa.Column("upload_id", sa.String(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["upload_id"], ["upload.id"], name="fk_upload_part_upload_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("upload_id", "start", name="pk_upload_part"),
    )
    op.create_table(
        "delivery",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("webhook_id", sa.String(), nullable=False),
        sa.Column("video_id", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String()),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["video_id"], ["video.id"], name="fk_delivery_video_id"),
        sa.ForeignKeyConstraint(["webhook_id"], ["webhook.id"], name="fk_delivery_webhook_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_delivery"),
    )
    op.create_index("ix_delivery_due_at", "delivery", ["due_at"])
    op.create_index("ix_delivery_video_id", "delivery", ["video_id"])
    op.create_index("ix_delivery_webhook_id", "delivery", ["webhook_id"])
    op.create_table(
        "saved_moment",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("collection_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("video_id", sa.String(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("query", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("answer", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("library_id", sa.String(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("rate", sa.String(), nullable=False),
        sa.Column("timecode", sa.String()),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collection.id"], name="fk_saved_moment_collection_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["library_id"], ["library.id"], name="fk_saved_moment_library_id"),
        sa.ForeignKeyConstraint(["video_id"], ["video.id"], name="fk_saved_moment_video_id"),
        sa.PrimaryKeyConstraint("id", name="pk_saved_moment"),
    )
    op.create_index("ix_saved_moment_collection_id", "saved_moment", ["collection_id"])
    op.create_index("ix_saved_moment_sha256", "saved_moment", ["sha256"])
    op.create_index("ix_saved_moment_video_id", "saved_moment", ["video_id"])
    op.create_table(
        "tag",
        sa.Column("video_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["video_id"], ["video.id"], name="fk_tag_video_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("video_id", "name", "value", name="pk_tag"),
    )
    op.create_index("ix_tag_name_value", "tag", ["name", "value"])
    op.add_column("library", sa.Column("retired", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("video", sa.Column("in_parts", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("video", sa.Column("announced", sa.String()))
    op.add_column("video", sa.Column("changed_at", sa.DateTime(timezone=True), nullable=False, server_default=EPOCH))
    op.add_column("video", sa.Column("external_id", sa.String()))
    op.add_column("video", sa.Column("details", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("video", sa.Column("date", sa.DateTime(timezone=True), nullable=False, server_default=EPOCH))
    op.add_column("video", sa.Column("source_id", sa.String()))
    op.add_column("video", sa.Column("newcomer", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("video", sa.Column("sha256", sa.String()))
    op.add_column("video", sa.Column("deleted_at", sa.DateTime(timezone=True)))
    op.add_column("video", sa.Column("purge_at", sa.DateTime(timezone=True)))
    op.create_index("ix_video_changed_at", "video", ["changed_at"])
    op.create_index("ix_video_external_id", "video", ["external_id"])
    op.create_index("ix_video_purge_at", "video", ["purge_at"])
    op.create_index("ix_video_sha256", "video", ["sha256"])
    op.execute(
        "UPDATE video SET date = created_at, changed_at = created_at,"
        " announced = CASE WHEN NOT inspected THEN NULL"
        " WHEN content_id IN (SELECT content_id FROM run WHERE status IN ('ready', 'partial')) THEN 'ready'"
        " WHEN content_id IN (SELECT content_id FROM run WHERE status <> 'failed') THEN NULL ELSE 'failed' END,"
        " sha256 = (SELECT sha256 FROM content WHERE content.id = video.content_id)"
    )
