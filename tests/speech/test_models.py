import subprocess
import sys

import pytest

from grab_ingest.speech.models import model_files, prepare
from grab_shared.errors import ModelError

NAME = "openai/whisper-tiny"


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "whisper-tiny").mkdir()
    for path in model_files(NAME, None):
        (tmp_path / "whisper-tiny" / path.name).symlink_to(path)
    return tmp_path


def test_a_folder_is_converted_once_to_what_the_hub_gives(bundle, options):
    converted = prepare(NAME, bundle, bundle / "cache")
    made = (converted / "model.bin").stat().st_mtime_ns
    assert (converted / "model.bin").read_bytes() == (options.model / "model.bin").read_bytes()
    assert (prepare(NAME, bundle, bundle / "cache") / "model.bin").stat().st_mtime_ns == made


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_missing_or_damaged_file_is_explained(bundle, name):
    (bundle / "whisper-tiny" / name).unlink()
    with pytest.raises(ModelError, match=f"lacks {name}.*GRAB_SPEECH_WEIGHTS"):
        prepare(NAME, bundle, bundle / "cache")
    (bundle / "whisper-tiny" / name).write_text("{}")
    with pytest.raises(ModelError, match=r"not hold a Whisper model.*GRAB_SPEECH_WEIGHTS"):
        prepare(NAME, bundle, bundle / "cache")


def test_the_parent_process_loads_no_runtime():
    code = "import sys, grab_ingest.speech.models, grab_ingest.speech.transcribe; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ctranslate2", "faster_whisper", "onnxruntime", "torch"} & set(loaded)
