import math

import pytest

from grab_ingest.speech.models import prepare
from grab_ingest.speech.transcribe import SpeechOptions, transcribe
from grab_shared.media.probe import probe
from grab_shared.settings import Settings


@pytest.fixture(scope="session")
def options():
    return SpeechOptions(prepare("openai/whisper-tiny", None, Settings().cache), None, 1, "cpu")


@pytest.fixture(scope="session")
def passages_in(options):
    def read(path, start=0, end=math.inf):
        return [passage for _, new in transcribe(path, probe(path), start, end, options) for passage in new]

    return read
