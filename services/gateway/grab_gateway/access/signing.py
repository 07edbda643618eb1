"""URLs that show one thumbnail or one clip to whoever holds them, for a short while."""

import hmac
from datetime import datetime
from urllib.parse import urlencode

from sqlmodel import Session
from starlette.requests import Request

from grab_gateway.access.directory import Directory
from grab_shared.access_contract import Signable, SignedUrl
from grab_shared.errors import NotSignedInError
from grab_shared.principal import Principal
from grab_shared.tables import now
from grab_shared.vocabulary import Role


class Signer:
    def __init__(self, directory: Directory, admin_key: str) -> None:
        self.directory, self.key = directory, admin_key.encode()

    def sign(self, item: Signable, library_id: str, who: Principal, expires_at: datetime) -> SignedUrl:
        path = f"/v1/videos/{item.video_id}/{'clip' if item.time is None else 'thumbnail'}"
        query = item.model_dump(exclude={"video_id"}, exclude_none=True)
        query |= {"library": library_id, "signer": who.id, "expires": int(expires_at.timestamp())}
        pairs = [(name, str(value)) for name, value in query.items()]
        return SignedUrl(
            url=f"{path}?{urlencode([*pairs, ('signature', self._mac(path, pairs))])}", expires_at=expires_at
        )

    def holder(self, session: Session, request: Request) -> Principal:
        """The signature covers the path and the whole query, so this is for that one request."""
        query = request.query_params
        pairs = [(name, value) for name, value in query.multi_items() if name != "signature"]
        expected = self._mac(request.scope["path"], pairs)
        if request.method != "GET" or not hmac.compare_digest(query["signature"].encode(), expected.encode()):
            raise NotSignedInError("That signature is not for this URL. Use a signed URL just as it was given.")
        if int(query["expires"]) < now().timestamp():
            raise NotSignedInError("That signed URL has expired. Ask for another.")
        signer = self.directory.by_id(session, query["signer"])  # refuses a key that has been revoked
        return Principal(
            f"signed:{signer.id}",  # with an allowance of its own, so that a crowd can't use up the signer's
            "A signed URL",
            {query["library"]: Role.VIEWER},
            requests_per_minute=signer.requests_per_minute or self.directory.settings.requests_per_minute,
        )

    def _mac(self, path: str, pairs: list[tuple[str, str]]) -> str:
        return hmac.digest(self.key, f"url:{path}?{urlencode(sorted(pairs))}".encode(errors="replace"), "sha256").hex()
