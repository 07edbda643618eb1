"""`grab doctor`: checks what GRAB depends on, and that its stores agree."""

import os
import shutil
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache, partial
from importlib.util import find_spec
from io import BytesIO
from urllib.parse import urlsplit

from sqlalchemy.exc import DatabaseError
from sqlmodel import text

from grab_cli.local import LocalClient
from grab_cli.start import check_exists
from grab_cli.terminal import count, printable
from grab_cli.wiring import Wiring
from grab_shared import consistency
from grab_shared.errors import GrabError, UnavailableError
from grab_shared.search_contract import SearchRequest
from grab_shared.settings import Settings
from grab_shared.sweeper import Leftover, Stranger, Sweeper
from grab_shared.tables import installation
from grab_shared.vocabulary import Layer

LEAST_FREE_BYTES = 10**9
NAMED = 10  # the most ids in a message

# Says what it found, or raises what is wrong.
Check = Callable[[Wiring], str]


def doctor(wiring: Wiring, repair: bool, recover_to: str | None, adopt: bool = False) -> bool:
    """True if all is well."""
    stores: dict[str, Check] = {"Database": _database, "File store": partial(_file_store, adopt=adopt)}
    find_losses = cache(lambda: consistency.find_losses(wiring.database, wiring.files))  # it lists the whole store
    rest: dict[str, Check] = {
        "Originals": partial(_originals, find_losses=find_losses, recover_to=recover_to),
        "Indexes": partial(_indexes, find_losses=find_losses, repair=repair),
        "Leftovers": partial(_leftovers, repair=repair),
        "Search": _search,
        "Shot detector": _shot_detector,
        "Whisper": _whisper,
    }
    if wiring.settings.redis_url:
        rest["Redis"] = _redis
    is_well = _run(wiring, "Settings", _settings)
    if not all(_run(wiring, *check) for check in stores.items()):  # the rest would only say the same
        return False
    return all([is_well, *(_run(wiring, *check) for check in rest.items())])


def _run(wiring: Wiring, name: str, check: Check) -> bool:
    try:
        verdict, finding = "ok", check(wiring)
    except ModuleNotFoundError as error:  # each service's image has only its own packages
        verdict, finding = "skipped", f"{error.name} is not installed here."
    except DatabaseError as error:
        verdict, finding = "FAULT", f"The database is damaged ({error.orig}). Restore it from a backup."
    except (GrabError, OSError) as error:
        verdict, finding = "FAULT", error.for_operators if isinstance(error, UnavailableError) else str(error)
    print(printable(f"{verdict:8} {name}: {' '.join(finding.split())}"), flush=True)
    return verdict != "FAULT"


def _settings(_: Wiring) -> str:
    known = [f"GRAB_{name.upper()}" for name in Settings.model_fields]
    unknown = (name for name in os.environ if name.startswith("GRAB_") and name not in known)
    slips = [
        f"{name} is no setting. Did you mean {near}?"
        for name in unknown
        for near in get_close_matches(name, known, 1, 0.85)
    ]
    if slips:
        raise GrabError(" ".join(slips))
    return "All are valid."


def _database(wiring: Wiring) -> str:
    check_exists(wiring)
    if not wiring.database.is_migrated():
        raise GrabError("It is not ready for this release. Run `grab migrate`.")
    if wiring.settings.database_url:
        return "Postgres answers, and is migrated."
    with wiring.database.read() as session:
        if (damage := session.scalar(text("PRAGMA quick_check(1)"))) != "ok":
            raise GrabError(f"{wiring.settings.database_file} is damaged ({damage}). Restore it from a backup.")
    if (free := shutil.disk_usage(wiring.settings.data).free) < LEAST_FREE_BYTES:
        raise GrabError(f"Its disk has only {free / 1e6:,.0f} MB free.")
    return f"{wiring.settings.database_file} is sound, with {free / 1e9:,.0f} GB free."


def _file_store(wiring: Wiring, adopt: bool) -> str:
    wiring.claim_store(by_force=adopt)
    wiring.files.write("probe", BytesIO())
    wiring.files.remove("probe")
    return "It is this database's, and can be written to."


def _survey(wiring: Wiring) -> tuple[Sweeper, Iterator[Leftover | Stranger]]:
    sweeper = Sweeper(wiring.database, wiring.files, wiring.settings.sweep_seconds)
    return sweeper, sweeper.survey()


def _originals(wiring: Wiring, find_losses: Callable[[], consistency.Losses], recover_to: str | None) -> str:
    strangers = [found.upload_id for found in _survey(wiring)[1] if isinstance(found, Stranger)]
    faults = []
    if recover_to:
        library_id = LocalClient(wiring).admin.library_to_write(recover_to)
        for upload_id in strangers:
            consistency.recover(wiring.database, wiring.files, upload_id, library_id)
    elif strangers:
        faults.append(
            f"The database doesn't know {count(len(strangers), 'upload')}, as when it is from an older backup: "
            f"{_some(strangers)}. They are kept. Add them with --recover LIBRARY, or delete their folders in uploads/."
        )
    if lost := sorted(find_losses().originals):
        faults.append(f"The file store lacks the upload of {count(len(lost), 'video')}: {_some(lost)}. Restore it.")
    if faults:
        raise GrabError(" ".join(faults))
    return f"Recovered {count(len(strangers), 'upload')}." if strangers else "Every upload is there, and is known."


def _indexes(wiring: Wiring, find_losses: Callable[[], consistency.Losses], repair: bool) -> str:
    losses = find_losses()
    if not (number := len(losses.runs) + len(losses.unqueued)):
        return "Each has its files, or a job."
    if not repair:
        raise GrabError(f"Files or jobs are lost for {count(number, 'video')}. Run `grab doctor --repair`.")
    consistency.index_again(wiring.database, losses)
    return f"Queued {count(number, 'video')} again, for the next worker or `grab serve`."


def _leftovers(wiring: Wiring, repair: bool) -> str:
    sweeper, found = _survey(wiring)
    leftovers = [each for each in found if isinstance(each, Leftover)]
    if not repair:
        return f"{len(leftovers):,}, which the next sweep will clear." if leftovers else "None."
    sweeper.finish_discards()
    for leftover in leftovers:
        sweeper.clear(leftover)
    return f"Cleared {len(leftovers):,}."


def _search(wiring: Wiring) -> str:
    coverage = LocalClient(wiring).search(SearchRequest(query="a person talking")).coverage
    return f"{wiring.catalog.serving_model().name} answers, over {count(coverage.videos, 'video')}."


def _shot_detector(wiring: Wiring) -> str:
    if not wiring.transnet_weights:
        raise GrabError("TransNetV2 can't be had, so PySceneDetect stands in. Set GRAB_TRANSNET_WEIGHTS.")
    return "TransNetV2's weights are there."


def _whisper(wiring: Wiring) -> str:
    from grab_ingest.speech.models import prepare

    with wiring.database.read() as session:
        name = installation(session).word_models.get(Layer.SPEECH)
    if not name:
        return "Speech is off."
    if not find_spec("faster_whisper"):
        raise ModuleNotFoundError(name="faster_whisper")
    prepare(name, wiring.settings.speech_weights, wiring.settings.cache)
    return f"{name} is ready."


def _redis(wiring: Wiring) -> str:
    from redis import Redis, RedisError

    try:
        Redis.from_url(url := wiring.settings.require("redis_url"), socket_timeout=5, socket_connect_timeout=2).ping()
    except RedisError as error:
        raise UnavailableError.of("Redis broker") from error
    return f"{urlsplit(url).hostname} answers."


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:NAMED]) + ", …" * (len(ids) > NAMED)
