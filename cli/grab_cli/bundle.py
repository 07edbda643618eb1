"""Gathers models into one folder, for an installation that has no internet."""

import shutil
from pathlib import Path

from grab_cli.terminal import say
from grab_embed.encoders import model_files
from grab_ingest.speech import models as speech
from grab_ingest.weights import ON_THE_HUB
from grab_shared.models import Model
from grab_shared.settings import Settings
from grab_shared.vocabulary import Layer


def bundle(folder: Path, models: list[Model], settings: Settings) -> None:
    files = {ON_THE_HUB.name: settings.transnet_weights or ON_THE_HUB.fetch()}
    for model in models:
        files |= {path.name: path for path in model_files(model, settings.encoder_weights, settings.cache)}
    if Layer.SPEECH in settings.layers:  # the models that read text come inside their library
        whisper = speech.model_files(name := settings.speech_model or speech.DEFAULT_MODEL, settings.speech_weights)
        files |= {f"{name.rpartition('/')[2]}/{path.name}": path for path in whisper}
    for name, path in files.items():
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        # Through a draft, so that a full disk leaves no file that looks whole.
        shutil.copyfile(path, copy.with_name(f".{copy.name}")).replace(copy)
        say(f"{name} ({path.stat().st_size / 1e6:,.0f} MB)")
    say(
        f"To use it, set GRAB_ENCODER_WEIGHTS={folder}, GRAB_SPEECH_WEIGHTS={folder} "
        f"and GRAB_TRANSNET_WEIGHTS={folder / ON_THE_HUB.name}"
    )
