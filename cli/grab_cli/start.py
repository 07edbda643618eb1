"""What every command does first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from grab_shared.errors import GrabError

if TYPE_CHECKING:
    from grab_cli.client import Client
    from grab_cli.remote import RemoteClient
    from grab_cli.wiring import Wiring

Data = Annotated[
    Path | None,
    Option(file_okay=False, metavar="DIR", help="Where the index is kept. [default: GRAB_DATA, or one per user]"),
]
Library = Annotated[str | None, Option("--library", metavar="ID", help="Needed if there are several.")]
Json = Annotated[bool, Option("--json", help="Print what the REST API returns.")]


def start(data: Path | None = None) -> "Wiring":
    from grab_cli.terminal import TerminalHandler
    from grab_cli.wiring import Wiring
    from grab_shared.settings import read_settings
    from grab_shared.telemetry import configure_logs, log_as_json

    settings = read_settings(data)
    if settings.log_format == "json":
        log_as_json()
    else:
        configure_logs(TerminalHandler())
    return Wiring(settings)


def connect(data: Path | None, must_exist: bool = False) -> "Client":
    wiring = start(data)
    if wiring.settings.url:
        from grab_cli.remote import RemoteClient

        return RemoteClient.named_in(wiring.settings)
    from grab_cli.local import LocalClient

    if must_exist:
        check_exists(wiring)
    return LocalClient(wiring)


def connect_to_api(data: Path | None, must_exist: bool = True) -> "RemoteClient":
    """For commands that are plain calls of the API. Without a server, they call one in this process."""
    from grab_cli.remote import RemoteClient

    wiring = start(data)
    if wiring.settings.url:
        return RemoteClient.named_in(wiring.settings)
    from grab_cli.in_process import in_process_api

    if must_exist:
        check_exists(wiring)
    return in_process_api(wiring)


def check_exists(wiring: "Wiring") -> None:
    settings = wiring.settings
    if not settings.database_url and not settings.database_file.exists():
        raise GrabError(f"Nothing is indexed in {settings.data}. Run `grab index`, or check --data.")


@contextmanager
def checking() -> Iterator[None]:
    """Around the making of a request from a command's arguments."""
    from pydantic import ValidationError

    from grab_shared.contract import explain_faults

    try:
        yield
    except ValidationError as error:
        raise GrabError(explain_faults(error.errors())) from None
