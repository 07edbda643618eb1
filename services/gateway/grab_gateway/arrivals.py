"""Reads what an upload says of itself, in a form or in tus's metadata."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from grab_shared.contract import explain_faults
from grab_shared.errors import InvalidRequestError
from grab_shared.exchange_contract import Arrival
from grab_shared.principal import Principal
from grab_shared.receipts import Receipt

FIELDS = ("origin", "version", "external_id", "metadata", "date")


def read_arrival(file_name: str | None, fields: Mapping[str, str | None], who: Principal) -> Arrival:
    name = (file_name or "").replace("\\", "/").rpartition("/")[2]
    if not 0 < len(name) <= 255:
        raise InvalidRequestError("The file needs a filename, of 255 characters at most.")
    library_id = who.library_to_write(fields.get("library_id") or None)
    given = {field: text for field in FIELDS if (text := fields.get(field))}
    try:
        metadata = {"metadata": json.loads(given["metadata"])} if "metadata" in given else {}
        return Arrival.model_validate({**given, **metadata, "name": name, "library_id": library_id})
    except ValidationError as error:
        raise InvalidRequestError(explain_faults(error.errors())) from None
    except (ValueError, RecursionError):
        raise InvalidRequestError('metadata must be a JSON object, such as {"series": "Harbour"}.') from None


def receipt_for(key: str | None, kind: str, arrival: Arrival, size: int | None, who: Principal) -> Receipt | None:
    return Receipt(who.id, key, f"{kind} {size} {arrival.model_dump_json()}") if key else None
