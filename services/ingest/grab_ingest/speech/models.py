"""Finds a Whisper model's files, and keeps its conversion for CTranslate2."""

import hashlib
import logging
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path

from filelock import FileLock

from grab_ingest.speech.convert import convert
from grab_shared.errors import DecoderCrashError, ModelError
from grab_shared.hub import HubFile
from grab_shared.media.sandbox import Sandbox

DEFAULT_MODEL = "openai/whisper-base"
PINNED = {  # the revision, and the weights' megabytes
    "openai/whisper-tiny": ("169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 151),
    "openai/whisper-base": ("e37978b90ca9030d5170a5c07aadb050351a65bb", 290),
    "openai/whisper-small": ("973afd24965f72e36ca33b3055d56a652f456b4d", 967),
}
FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
CONVERSION = 1  # raise it when `convert` changes, and caches are converted again
CONVERSION_SECONDS = 1800

log = logging.getLogger(__name__)


def model_files(name: str, folder: Path | None) -> list[Path]:
    """The model as it is published: from the subfolder of `folder` that has its name, or else from the hub."""
    if folder:
        paths = _in_folder(name, folder)
        if missing := [path.name for path in paths if not path.is_file()]:
            raise ModelError(
                f"{paths[0].parent} lacks {', '.join(missing)}. Copy them there from {name}, "
                "or unset GRAB_SPEECH_WEIGHTS to download them."
            )
        return paths
    revision, weights = PINNED.get(name, ("main", 0))
    megabytes = {"tokenizer.json": 2, "model.safetensors": weights}
    try:
        return [HubFile(name, revision, file, megabytes.get(file, 1)).fetch() for file in FILES]
    except ModelError as error:
        raise ModelError(
            f"{error} Check GRAB_SPEECH_MODEL and the network, or set GRAB_SPEECH_WEIGHTS to a folder "
            f"whose subfolder {name.rpartition('/')[2]} holds {', '.join(FILES)}."
        ) from error


def prepare(name: str, folder: Path | None, cache: Path) -> Path:
    """The folder of the converted model. The published files are fetched only if the cache doesn't hold it."""
    converted = cache / f"{name.replace('/', '--')}-{_version(name, folder)[:8]}-ctranslate2-{CONVERSION}"
    if not converted.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{converted}.lock"):
            if not converted.exists():
                _convert_apart(name, model_files(name, folder), converted)
    return converted


def _in_folder(name: str, folder: Path) -> list[Path]:
    return [folder / name.rpartition("/")[2] / file for file in FILES]


def _version(name: str, folder: Path | None) -> str:
    if not folder:
        return PINNED[name][0] if name in PINNED else "main"
    # A folder's weights can be replaced under the same name. Their last megabyte tells them apart.
    weights = model_files(name, folder)[-1]
    try:
        with weights.open("rb") as file:
            file.seek(max(weights.stat().st_size - 2**20, 0))
            return hashlib.sha256(file.read()).hexdigest()
    except OSError as error:
        raise ModelError(f"{weights} can't be read: {error.strerror}. Check GRAB_SPEECH_WEIGHTS.") from None


def _convert_apart(name: str, files: list[Path], converted: Path) -> None:
    """In a child, because CTranslate2's OpenMP and FAISS's can't share a process on macOS."""
    log.info("Converting %s, once.", name)
    draft = converted.with_name(f"{converted.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        with closing(Sandbox(1)) as sandbox:
            sandbox.call(partial(convert, files, draft), CONVERSION_SECONDS)
    except DecoderCrashError as error:
        raise ModelError(f"Converting {name} stopped short. If memory ran out, choose a smaller model.") from error
    draft.rename(converted)
