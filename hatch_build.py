"""Puts the web app's libraries in the wheel, so that neither building GRAB nor running it needs Node or a CDN."""

import hashlib
import json
import os
import tarfile
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "grab_web_libraries"
# What index.html's import map names. package-lock.json has their versions and checksums.
MODULES = {
    "preact": ["dist/preact.mjs", "hooks/dist/hooks.mjs"],
    "htm": ["dist/htm.mjs"],
    "hls.js": ["dist/hls.light.min.mjs"],
}


class WebLibraries(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()  # the source folder may be read-only
        folder = Path(self.scratch.name)
        (folder / "__init__.py").touch()
        locked = json.loads(Path(self.root, "package-lock.json").read_text())["packages"]
        for name, modules in MODULES.items():
            (folder / name).mkdir()
            with tarfile.open(fileobj=BytesIO(_download(name, locked[f"node_modules/{name}"]))) as archive:
                for path in (*modules, "LICENSE"):
                    member = archive.extractfile(f"package/{path}")
                    assert member
                    (folder / name / Path(path).name).write_bytes(member.read())
        build_data["force_include"][str(folder)] = PACKAGE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def _download(name: str, locked: dict[str, str]) -> bytes:
    registry = (os.environ.get("NPM_CONFIG_REGISTRY") or "https://registry.npmjs.org").rstrip("/")
    try:
        with urlopen(f"{registry}/{name}/-/{name}-{locked['version']}.tgz", timeout=60) as reply:
            archive: bytes = reply.read()
    except OSError as error:
        raise SystemExit(f"{name} can't be downloaded ({error}). To use a mirror, set NPM_CONFIG_REGISTRY.") from None
    if f"sha512-{b64encode(hashlib.sha512(archive).digest()).decode()}" != locked["integrity"]:
        raise SystemExit(f"{name} does not match its checksum in package-lock.json.")
    return archive
