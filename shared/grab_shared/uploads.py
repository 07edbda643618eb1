"""Resumable uploads. Each piece goes to the file store as it comes, so any replica can take the next."""

import secrets
from datetime import timedelta
from typing import IO

from sqlmodel import Session, col, delete, select

from grab_shared.database import Database
from grab_shared.errors import ConflictError, NotFoundError
from grab_shared.exchange_contract import Arrival
from grab_shared.files import FileStore
from grab_shared.files.parts import write_manifest
from grab_shared.intake import accept_upload
from grab_shared.originals import manifest_key, upload_folder
from grab_shared.principal import Principal
from grab_shared.receipts import Receipt
from grab_shared.tables import DiscardRow, UploadPartRow, UploadRow, now
from grab_shared.vocabulary import Role

LIFE = timedelta(days=7)  # from the last piece


class Uploads:
    def __init__(self, database: Database, files: FileStore) -> None:
        self.database = database
        self.files = files

    def begin(self, arrival: Arrival, size: int, who: Principal, receipt: Receipt | None) -> UploadRow:
        with self.database.write() as session:
            if receipt and (earlier := receipt.earlier(session)):
                return _find(session, earlier, who)
            described = arrival.model_dump(mode="json", exclude_unset=True)
            session.add(upload := UploadRow(owner=who.id, arrival=described, size=size, expires_at=now() + LIFE))
            if receipt:
                receipt.keep(session, upload.id)
            return upload

    def get(self, upload_id: str, who: Principal) -> UploadRow:
        with self.database.read() as session:
            return _find(session, upload_id, who)

    def append(self, upload: UploadRow, piece: IO[bytes], who: Principal) -> UploadRow:
        """After what `upload` says has been received. The last piece makes the video."""
        # Under a name of its own, so that of two requests for the same place the loser spoils nothing.
        start, key = upload.received, f"{upload_folder(upload.id)}/{upload.received:015}-{secrets.token_hex(4)}"
        received, replaced = start + self.files.write(key, piece), None
        if received == upload.size:
            earlier = select(UploadPartRow).where(UploadPartRow.upload_id == upload.id, UploadPartRow.start < start)
            with self.database.read() as session:
                check_offset(_find(session, upload.id, who), start)  # or a late twin would replace the manifest
                parts = {part.start: part.key for part in session.exec(earlier)}
            write_manifest(self.files, manifest_key(upload.id), parts | {start: key}, upload.size)
        with self.database.write() as session:
            upload = _find(session, upload.id, who)
            check_offset(upload, start)
            session.add(UploadPartRow(upload_id=upload.id, start=start, key=key))
            upload.received, upload.expires_at = received, now() + LIFE
            if received == upload.size:
                arrival = Arrival.model_validate(upload.arrival)
                upload.video_id, replaced = accept_upload(session, arrival, upload.id, upload.size, in_parts=True)
                upload.arrival = {"library_id": arrival.library_id}  # the rest is the video's now, and goes with it
        if replaced:
            self.files.delete(upload_folder(replaced))
        return upload

    def abandon(self, upload_id: str, who: Principal) -> None:
        """One that is whole is only forgotten: its video stays."""
        with self.database.write() as session:
            session.delete(upload := _find(session, upload_id, who))
            if not upload.video_id:
                session.add(DiscardRow(upload_id=upload.id))
        if not upload.video_id:
            self.files.delete(upload_folder(upload.id))

    def drop_expired(self) -> None:
        expired = col(UploadRow.expires_at) <= now()
        with self.database.read() as session:
            if not session.exec(select(UploadRow.id).where(expired)).first():
                return
        with self.database.write() as session:
            dropped = session.exec(
                delete(UploadRow).where(expired).returning(col(UploadRow.id), col(UploadRow.video_id))
            ).all()
        for upload_id, video_id in dropped:
            # One that is whole may have been finished after the backup that this database is from.
            if not video_id and manifest_key(upload_id) not in self.files.keys(upload_folder(upload_id)):
                self.files.delete(upload_folder(upload_id))


def check_offset(upload: UploadRow, offset: int) -> None:
    if offset != upload.received:
        raise ConflictError(f"This upload has {upload.received} bytes, and not {offset}. Carry on from there.")


def _find(session: Session, upload_id: str, who: Principal) -> UploadRow:
    upload = session.get(UploadRow, upload_id)
    if upload is None or upload.owner != who.id or upload.expires_at <= now():
        raise NotFoundError(f"There is no upload {upload_id}. It may have expired: start it again.")
    who.check(Role.EDITOR, upload.arrival["library_id"])
    return upload
