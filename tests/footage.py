"""Makes small videos whose right answers are known by construction."""

from fractions import Fraction
from io import BytesIO

import av
import numpy as np
from PIL import Image

from grab_shared.timeline import Timeline
from scripts.sample import zoom_into

PHOTOGRAPHS = ["astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg"]


def write_video(
    path,
    pictures,
    *,
    rate=25,
    codec="libx264",
    ticks=None,
    options=None,
    prepare=None,
    timecode=None,
    sound=(),
    **container,
):
    """`ticks` gives each picture's timestamp in frames. `prepare` may adjust the stream before it is written.

    `sound` has a codec, a layout and samples at 48 kHz for each track.
    """
    pictures = list(pictures)
    with av.open(str(path), "w", **container) as output:
        stream = output.add_stream(codec, rate, options=options or {"g": "12", "bf": "2"})
        stream.codec_context.width, stream.codec_context.height = pictures[0].size
        if codec != "libx264":
            stream.codec_context.bit_rate = 2_000_000
        if codec == "prores_ks":
            stream.codec_context.pix_fmt = "yuv422p10le"
        if timecode:
            output.metadata["timecode"] = timecode
        if prepare:
            prepare(stream)
        tracks = [(output.add_stream(name, 48_000, layout=layout), layout, samples) for name, layout, samples in sound]
        for track, layout, samples in tracks:
            channels = np.tile(samples.astype(np.float32), (av.AudioLayout(layout).nb_channels, 1))
            block = av.AudioFrame.from_ndarray(channels, "fltp", layout)
            block.sample_rate, block.time_base = 48_000, Fraction(1, 48_000)
            block.pts = round(48_000 * (ticks or [0])[0] / Fraction(rate))
            output.mux([*track.encode(block), *track.encode()])
        for tick, picture in zip(ticks or range(len(pictures)), pictures, strict=True):
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = tick, 1 / Fraction(rate)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def coloured(path, colour):
    """The cheapest video to index: one picture, for a little over a second."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, [Image.new("RGB", (160, 96), colour)] * 30)


def shots(*frames, first=0):
    """A shot of each of these lengths, each a slow zoom into another photograph."""
    for index, length in enumerate(frames, first):
        for picture in zoom_into(PHOTOGRAPHS[index % len(PHOTOGRAPHS)], length):
            yield picture.reduce(2)


def stills(*frames, first=0):
    """Like `shots`, but nothing moves, so that few pictures are embedded."""
    for index, length in enumerate(frames, first):
        yield from [next(shots(1, first=index))] * length


def numbered(count, first=0):
    """Pictures that each show their own number, as ten black or white bars."""
    for number in range(first, first + count):
        bars = np.array([[255 * (number >> bit & 1) for bit in range(10)]], np.uint8)
        yield Image.fromarray(bars).resize((160, 96), Image.Resampling.NEAREST).convert("RGB")


def number_in(picture):
    bars = np.asarray(picture.convert("L").resize((10, 1), Image.Resampling.BOX))[0]
    return sum(int(bar > 127) << bit for bit, bar in enumerate(bars))


def numbers_in(file):
    with av.open(file) as container:
        return [number_in(frame.to_image()) for frame in container.decode(video=0)]


def beep(at, seconds):
    """Silence, but for half a second of tone."""
    times = np.arange(round(seconds * 48_000)) / 48_000
    return 0.5 * np.sin(2 * np.pi * 1000 * times) * ((at <= times) & (times < at + 0.5))


def sound_in(file):
    """A row for each side, from the time of the first picture."""
    with av.open(file) as container:
        picture = container.streams.video[0]
        frames = list(container.decode(audio=0))
        late = round(48_000 * (frames[0].time - picture.start_time * picture.time_base))
    sound = np.concatenate([frame.to_ndarray() for frame in frames], axis=1)
    return np.pad(sound, ((0, 0), (max(late, 0), 0)))[:, max(-late, 0) :]


def from_jpeg(data):
    return Image.open(BytesIO(data), formats=["JPEG"])


def unit_vectors(*degrees):
    """Vectors in a plane, so that the cosine of two is that of the angle between them."""
    angles = np.radians(degrees)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


def timeline(vectors, cuts=()):
    """A sample in the middle of each second, and all of them keyframes."""
    times = np.arange(len(vectors)) + 0.5
    edges = np.array([0, *cuts, len(vectors)], float)
    return Timeline(times, times + 0.04, vectors.astype(np.float16), edges, np.arange(len(vectors)))
