"""Turns decoded frames into RGB pictures as a viewer sees them: upright, in square pixels, not HDR."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image

from grab_shared.files import Source
from grab_shared.media.frames import frames_at
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import MediaInfo, Span

HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# FFmpeg's scaler refuses these colour matrices (YCgCo, constant luminance, ICtCp...). Wrong hues beat no index.
RARE_MATRICES = {3, 8, *range(10, 256)}
BT709_MATRIX, UNSTATED_MATRIX = 1, 2
TILE_PIXELS = 320 * 180

# By the signs of the display matrix's top left 2×2, row by row.
_TURNS = {
    (0, 1, -1, 0): Image.Transpose.ROTATE_270,
    (-1, 0, 0, -1): Image.Transpose.ROTATE_180,
    (0, -1, 1, 0): Image.Transpose.ROTATE_90,
    (-1, 0, 0, 1): Image.Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Image.Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Image.Transpose.TRANSPOSE,
    (0, -1, -1, 0): Image.Transpose.TRANSVERSE,
}


def _orientation(pixels: av.VideoFrame) -> tuple[int, ...]:
    matrix = pixels.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return (1, 0, 0, 1)
    a, b, c, d = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].tolist()
    nearest_quarter_turn = (a, 0, 0, d) if abs(a) + abs(d) >= abs(b) + abs(c) else (0, b, c, 0)
    signs = tuple(np.sign(nearest_quarter_turn).tolist())
    return signs if signs in _TURNS else (1, 0, 0, 1)


def displayed_size(pixels: av.VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    width = max(1, round(pixels.width * pixel_aspect))
    return (width, pixels.height) if _orientation(pixels)[0] else (pixels.height, width)


class Renderer:
    """Draws one video's frames at one size."""

    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        self.scaler, self.converter = VideoReformatter(), VideoReformatter()
        self.orientation: tuple[int, ...] | None = None

    def __call__(self, pixels: av.VideoFrame) -> Image.Image:
        # Read once: looking at a frame's side data ties it in a cycle that only the garbage collector frees.
        self.orientation = self.orientation or _orientation(pixels)
        width, height = self.size if self.orientation[0] else self.size[::-1]
        _use_a_common_matrix(pixels)
        if pixels.interlaced_frame and height > pixels.height / 3:
            pixels = _one_field(pixels)
        if pixels.color_trc in HDR:
            # With colour for every pixel, because FFmpeg's tone mapping garbles 4:2:0 at an odd width.
            small = self.scaler.reformat(pixels, width, height, "yuv444p16le", threads=1)
            standard = {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
            rgb = _tone_mapper(width, height).reformat(small, format="rgb24", threads=1, **standard)
        else:
            rgb = self.scaler.reformat(pixels, width, height, "rgb24", threads=1)
        picture = Image.fromarray(rgb.to_ndarray())
        return picture.transpose(_TURNS[self.orientation]) if self.orientation in _TURNS else picture

    def for_video(self, pixels: av.VideoFrame) -> av.VideoFrame:
        """As players expect H.264: BT.709 in 4:2:0. Most frames get there without the detour through RGB."""
        self.orientation = self.orientation or _orientation(pixels)
        _use_a_common_matrix(pixels)
        if pixels.colorspace == UNSTATED_MATRIX and pixels.height >= 720:  # as players guess
            pixels.colorspace = BT709_MATRIX
        if self.orientation in _TURNS or pixels.color_trc in HDR:
            pixels = av.VideoFrame.from_ndarray(np.asarray(self(pixels)))
        return self.converter.reformat(
            pixels, *self.size, "yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
        )


@lru_cache(4)
def _tone_mapper(width: int, height: int) -> VideoReformatter:
    """Its table takes over a second to work out, so one is kept from call to call. A child has a single thread."""
    return VideoReformatter()


def _use_a_common_matrix(pixels: av.VideoFrame) -> None:
    if pixels.colorspace in RARE_MATRICES:
        pixels.colorspace = BT709_MATRIX


def _one_field(pixels: av.VideoFrame) -> av.VideoFrame:
    graph = Graph()
    source = graph.add_buffer(width=pixels.width, height=pixels.height, format=pixels.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("field"), graph.add("buffersink")).configure()
    graph.vpush(pixels)
    return graph.vpull()


class Miniaturist:
    """Shrinks every frame of a video for shot detection, so it has to be quick."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.picker, self.averager = VideoReformatter(), VideoReformatter()

    def __call__(self, pixels: av.VideoFrame) -> Pictures:
        _use_a_common_matrix(pixels)
        # Averaging 16 picked pixels for each is as good as averaging all of them, at a third of the cost.
        picked = self.picker.reformat(
            pixels, 4 * self.width, 4 * self.height, "yuv420p", interpolation="POINT", threads=1
        )
        small = self.averager.reformat(picked, self.width, self.height, "rgb24", interpolation="AREA", threads=1)
        return np.array(small.to_ndarray(), np.uint8)


def to_jpeg(picture: Image.Image, quality: int) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def frame_as_jpeg(source: Source, info: MediaInfo, time: float) -> bytes:
    """The picture on screen at a time, at full size."""
    # Callers round times to the millisecond, and still mean the frame that starts there.
    (shown,) = frames_at(source, info, [time + 0.00051])
    return to_jpeg(Renderer(info.width, info.height)(shown.pixels), quality=90)


def write_filmstrip(source: Source, info: MediaInfo, span: Span, count: int, path: Path) -> Iterator[None]:
    """Small pictures side by side, each from the middle of its share of the span. It yields after each."""
    scale = min(math.sqrt(TILE_PIXELS / (info.width * info.height)), 640 / max(info.width, info.height), 1)
    width, height = (max(round(side * scale), 1) for side in (info.width, info.height))
    strip, draw = Image.new("RGB", (count * width, height)), Renderer(width, height)
    times = (span.start + (index + 0.5) * span.seconds / count for index in range(count))
    for index, frame in enumerate(frames_at(source, info, times)):
        strip.paste(draw(frame.pixels), (index * width, 0))
        yield
    path.write_bytes(to_jpeg(strip, quality=75))
