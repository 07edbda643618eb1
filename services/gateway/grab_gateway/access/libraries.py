"""Libraries, which are the unit of access."""

from sqlmodel import col, select, update

from grab_shared.access_contract import Action, Library, LibraryRequest
from grab_shared.audit import record
from grab_shared.database import Database
from grab_shared.errors import ConflictError
from grab_shared.principal import Principal
from grab_shared.tables import CollectionRow, KeyRow, LibraryRow, SourceRow, VideoRow, WebhookRow, new_id
from grab_shared.visibility import LIVE, RESTORABLE
from grab_shared.vocabulary import Role


class Libraries:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, request: LibraryRequest, who: Principal) -> Library:
        with self.database.write() as session:
            if request.id and session.get(LibraryRow, request.id):
                raise ConflictError(f"The id {request.id} is, or once was, another library's. Choose another.")
            session.add(row := LibraryRow(id=request.id or new_id(), name=request.name))
            record(session, who, Action.LIBRARY_CREATED, row.id, [row.id])
        return Library(id=row.id, name=row.name, role=Role.ADMIN)

    def of(self, who: Principal) -> list[Library]:
        query = select(LibraryRow).where(col(LibraryRow.id).in_(who.roles)).order_by(LibraryRow.name)
        with self.database.read() as session:
            return [Library(id=row.id, name=row.name, role=who.roles[row.id]) for row in session.exec(query)]

    def rename(self, library_id: str, name: str, who: Principal) -> Library:
        who.check(Role.ADMIN, library_id)
        with self.database.write() as session:
            session.get_one(LibraryRow, library_id).name = name
        return Library(id=library_id, name=name, role=Role.ADMIN)

    def delete(self, library_id: str, who: Principal) -> None:
        who.check(Role.ADMIN, library_id)
        with self.database.write() as session:
            videos = select(VideoRow.id).where(VideoRow.library_id == library_id, LIVE | RESTORABLE)
            sources = select(SourceRow.id).where(SourceRow.library_id == library_id)
            if session.exec(videos).first() or session.exec(sources).first():
                raise ConflictError("A library must be empty first: remove its sources, and purge its videos.")
            session.get_one(LibraryRow, library_id).retired = True
            session.exec(
                update(CollectionRow).where(col(CollectionRow.shared_with) == library_id).values(shared_with=None)
            )
            for row in (*session.exec(select(KeyRow)), *session.exec(select(WebhookRow))):
                row.library_ids = [each for each in row.library_ids if each != library_id]
            record(session, who, Action.LIBRARY_DELETED, library_id, [library_id])
