"""Writes a download to the user's disk, whole or not at all."""

import secrets
from pathlib import Path

from grab_cli.remote import Download
from grab_cli.terminal import printable
from grab_shared.errors import GrabError


def save(download: Download, output: str | None) -> None:
    """Prints where. Only a file that the user has named is replaced."""
    name, chunks = download
    target = Path(output or "")
    if target.is_dir() or (output or "").endswith("/"):
        target /= name
        if target.exists():
            raise GrabError(f"{target} exists already. To replace it, name it with --output.")
    if not target.parent.is_dir():
        raise GrabError(f"There is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise GrabError(f"{target} is not a regular file.")
    draft = target.with_name(f".grab-{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    print(printable(str(target)))
