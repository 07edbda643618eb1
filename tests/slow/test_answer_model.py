"""Questions against a real vision-language model, which `transformers serve` serves on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from huggingface_hub import snapshot_download

from scripts.wheels import CACHE
from tests.answers.film import QUERY, write_film
from tests.conftest import eventually, index, post

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
# What the server needs beside torch and transformers. Without dependencies, so that torch is left as it is.
EXTRAS = ["accelerate==1.16.0", "jiter", "openai==3.77.0", "sniffio"]


def extras():
    folder = CACHE / "answer-server"
    if not folder.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*install, *EXTRAS], check=True)
    return folder


def for_stills(folder):
    """The same weights, with two changes to how pictures are prepared."""
    source = Path(snapshot_download(MODEL, ignore_patterns="onnx/*"))
    # SmolVLM's processor adds video to Idefics3's, and for that needs a torchvision built for this very torch.
    processor = {"processor_class": "Idefics3Processor"}
    # Up to 17 tiles for each picture are too many for two cores.
    pictures = {"image_processor_type": "Idefics3ImageProcessor", "do_image_splitting": False}
    changes = {"processor_config.json": processor, "preprocessor_config.json": processor | pictures}
    folder.mkdir()
    for file in source.iterdir():
        if file.name in changes:
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | changes[file.name]))
        else:
            (folder / file.name).symlink_to(file)
    return str(folder)


@pytest.fixture
def model(tmp_path):
    """The settings that name it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    name, address = for_stills(tmp_path / "smolvlm"), f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("transformers"), "serve", name, "--device", "cpu", "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]

    def answers():
        assert server.poll() is None, "the model's server ended"
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/health").is_success

    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(extras())}) as server:
        try:
            eventually(answers)
            yield {"answer_url": f"{address}/v1", "answer_model": name, "answer_timeout": 180}
        finally:
            server.terminate()


def test_a_real_model_answers_from_the_evidence(model, new_site, folder):
    site = new_site(layers=("visual", "speech", "text"), **model)
    index(site.machine, write_film(folder / "film.mkv"))
    expected = {
        QUERY: "balzac",
        "A cup of coffee. How much does it cost?": "3",
        "A rocket on its pad. On which day is the launch?": "tuesday",
        "The moment with the caption Chelsea. What animal is it?": "cat",
    }
    replies = {query: post(site, "answer", query=query) for query in expected}
    for query, reply in replies.items():
        print(query, reply["answer"], reply["answer_error"], [each["text"] for each in reply["evidence"]])
    for query, reply in replies.items():
        assert reply["answer"], reply["answer_error"]
        assert expected[query] in reply["answer"]["text"].lower()
        assert set() < set(reply["answer"]["cites"]) <= set(range(len(reply["evidence"])))
    assert 0 in replies[QUERY]["answer"]["cites"]
