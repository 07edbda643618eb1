"""What it takes to clear a file store of leftovers, safely."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("installation", sa.Column("store_mark", sa.String()))
    op.add_column("installation", sa.Column("swept_at", sa.DateTime(timezone=True)))
    op.create_table(
        "discard",
        sa.Column("upload_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("upload_id", name="pk_discard"),
    )
    op.create_index("ix_video_upload_id", "video", ["upload_id"])
