"""Makes speech whose words and times are known by construction, and videos that carry it."""

import json
import os
from fractions import Fraction
from functools import cache

import av
import numpy as np
from PIL import Image

from grab_shared.hub import HubFile

RATE = 16_000
VOICE = ("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")
VOICE_FILE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def _voice():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(HubFile(*VOICE, VOICE_FILE, 64).fetch(), options)
    config = json.loads(HubFile(*VOICE, f"{VOICE_FILE}.json", 1).fetch().read_bytes())
    return PiperVoice(session=session, config=PiperConfig.from_dict(config))


@cache
def speak(text):
    """Mono at 16 kHz, the same every time, from the first sound to the last."""
    from piper import SynthesisConfig

    sentences = list(_voice().synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)))
    frame = av.AudioFrame.from_ndarray(np.concatenate([s.audio_float_array for s in sentences])[None], "flt", "mono")
    frame.sample_rate = sentences[0].sample_rate
    resampler = av.AudioResampler("flt", "mono", RATE)
    sound = np.concatenate([part.to_ndarray()[0] for part in resampler.resample(frame) + resampler.resample(None)])
    loud = np.flatnonzero(abs(sound) > 0.005)
    return sound[loud[0] : loud[-1]]


def track(seconds, *parts):
    """Silence, with each (time, text or samples) added to it."""
    sound = np.zeros(round(seconds * RATE), np.float32)
    for at, part in parts:
        room = sound[round(at * RATE) :]
        samples = (speak(part) if isinstance(part, str) else part)[: len(room)]
        room[: len(samples)] += samples
    return sound


def tone(seconds, hertz=1000):
    return (0.125 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def write_talk(path, *tracks, codec="flac", layout=None, default=None, late=0, pictures=None, rate=2):
    """A video as long as its first track. Each is mono samples, or a row of them for each channel.

    The sound starts `late` seconds after the pictures, which are grey unless given, at `rate` a second.
    """
    tracks = [np.atleast_2d(each).astype(np.float32) for each in tracks]
    grey = [Image.new("RGB", (160, 96), "grey")] * round(rate * (late + tracks[0].shape[1] / RATE))
    pictures = list(pictures or grey)
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", rate, options={"g": str(2 * rate), "preset": "ultrafast"})
        video.codec_context.width, video.codec_context.height = pictures[0].size
        layouts = [layout or {1: "mono", 2: "stereo"}.get(len(each), f"{len(each)} channels") for each in tracks]
        streams = [output.add_stream(codec, 48_000, layout=each) for each in layouts]
        if default is not None:
            streams[default].disposition = av.stream.Disposition.default
        for tick, picture in enumerate(pictures):
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = tick, Fraction(1, rate)
            output.mux(video.encode(frame))
            first, stop = (max(round((each / rate - late) * RATE), 0) for each in (tick, tick + 1))
            for stream, name, channels in zip(streams, layouts, tracks, strict=True):
                if (part := channels[:, first:stop]).size:
                    block = av.AudioFrame.from_ndarray(part.T.reshape(1, -1).copy(), "flt", name)
                    block.sample_rate, block.time_base, block.pts = RATE, Fraction(1, RATE), first + round(late * RATE)
                    output.mux(stream.encode(block))
        for stream in (video, *streams):
            output.mux(stream.encode())
    return path
