"""Opens a file, and reads time from its timestamps."""

import errno
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import Container, InputContainer
from av.format import Flags
from av.stream import Stream
from av.video.stream import VideoStream

from grab_shared.errors import UnreadableVideoError
from grab_shared.files import Source

# A broadcast stream whose clock skips further than this was joined or restarted. It did not freeze.
LONGEST_GAP_SECONDS = 10
MAX_PIXELS = 8192 * 8192
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}  # a larger picture gets no memory, whatever the header said
OPTIONS = {
    **DECODER_OPTIONS,  # opening a file decodes a little of it
    "protocol_whitelist": "none",  # FFmpeg gets an open file, and a playlist can't lead it to another or to a host
    "resync_size": str(2**31 - 1),  # or a transport stream ends at its first 64 KB of damage
}
# These have no table of packets. FFmpeg passes over damage in them, to the next packet, and reports nothing.
RESYNCING_FORMATS = ("flv", "matroska,webm", "mpeg", "mpegts")
WRAPPING_BYTES = 188  # allowed for each packet. A transport stream pads to that.
# These store only the order of decoding, and no time of showing.
UNTIMED_FORMATS = ("asf", "avi")


@contextmanager
def open_container(source: Source) -> Iterator[InputContainer]:
    with source.open("rb") as file:
        if not file.read(1):
            raise UnreadableVideoError("The file is empty.")
        file.seek(0)
        try:
            container = av.open(file, "r", options=OPTIONS, buffer_size=2**18)
        except (av.FFmpegError, OSError) as error:
            if not isinstance(error, av.FFmpegError) and error.errno != errno.EINVAL:
                raise  # the disk's fault, and not a seek to somewhere absurd
            raise UnreadableVideoError(
                f"It is not a video, or it is damaged or half copied ({error.strerror})."
            ) from None
        with container:
            yield container


def packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Stream]"]:
    """All that can be read. Damage ends them early, and callers see that from the times."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except av.FFmpegError:
        return


class Losses:
    """Tells lost pictures from one that stays on screen: most of the bytes in their gap belong to no packet."""

    def __init__(self, stream: VideoStream) -> None:
        assert stream.time_base
        self.index, self.tick = stream.index, float(stream.time_base)
        self.possible = stream.container.format.name in RESYNCING_FORMATS
        self.last: tuple[int, int] | None = None  # a picture's place in the file, and its timestamp
        self.own_bytes = 0  # of it and the pictures since
        self.usual_stride = 0.0  # in bytes, from one to the next. At a constant bitrate, it may be mostly padding.
        # A picture can come out a few pictures late, behind the sound that was stored after it.
        self.other_bytes = deque([0], maxlen=4)

    def seconds_before(self, packet: "av.Packet[Stream]") -> float:
        """It must be given the packets of every stream."""
        if not self.possible:
            return 0
        size = packet.size + WRAPPING_BYTES + sum(each.data_size for each in packet.iter_sidedata())
        if packet.stream_index != self.index:
            self.other_bytes[-1] += size
            return 0
        if packet.pos is None or packet.pts is None:
            self.own_bytes += size
            return 0
        (place, stamp), explained = self.last or (packet.pos, packet.pts), self.own_bytes + sum(self.other_bytes)
        self.last, self.own_bytes = (packet.pos, packet.pts), size
        self.other_bytes.append(0)
        seconds, stride = (packet.pts - stamp) * self.tick, packet.pos - place
        lost = seconds > 1 and stride > max(2 * explained + 1024, 10 * self.usual_stride)
        self.usual_stride += 0 if lost else (stride - self.usual_stride) / 25
        return seconds if lost else 0


def clock_may_jump(container: Container) -> bool:
    return Flags.ts_discont in Flags(container.format.flags)


def longest_gap_ticks(stream: VideoStream) -> float:
    assert stream.time_base
    return float(LONGEST_GAP_SECONDS / stream.time_base) if clock_may_jump(stream.container) else math.inf


def usual_ticks(stream: VideoStream) -> int:
    """How long a frame lasts if it doesn't say."""
    assert stream.time_base
    return max(1, round(1 / stream.time_base / (stream.guessed_rate or 25)))


def timestamp(item: "av.VideoFrame | av.Packet[Stream]", container: Container) -> int | None:
    # Frames come out in the order of showing, each with the dts of the packet that released it.
    # So where there are no times of showing, that is the stamp which rises evenly.
    return item.dts if container.format.name in UNTIMED_FORMATS else item.pts


class Pieces:
    """From a video's packets, the first and last tick between one jump of its clock and the next."""

    def __init__(self, stream: VideoStream, origin: int) -> None:
        """`origin` is the timestamp of the first picture that decodes."""
        assert stream.time_base
        self.origin = None if stream.container.format.name in UNTIMED_FORMATS else origin
        self.stream, self.tick, self.usual = stream, float(stream.time_base), usual_ticks(stream)
        self.reordering, self.longest_gap = max(1 / self.tick, 16 * self.usual), longest_gap_ticks(stream)
        self.spans: list[list[int]] = []
        self.stamped = True  # every keyframe has a timestamp
        self.keyed = False  # there has been a keyframe

    @property
    def seconds(self) -> float:
        return self.tick * max(sum(end - start for start, end in self.spans), 1)

    def add(self, packet: "av.Packet[Stream]") -> None:
        spans, stamp = self.spans, timestamp(packet, self.stream.container)
        if stamp is None:
            if packet.is_keyframe and not self.keyed:  # those before the first never show
                spans.clear()
            self.stamped = self.stamped and not packet.is_keyframe
            stamp = spans[-1][1] if spans else 0
        self.keyed = self.keyed or packet.is_keyframe
        end = stamp + (packet.duration or self.usual)
        if spans and -self.reordering <= end - spans[-1][1] and stamp - spans[-1][1] <= self.longest_gap:
            spans[-1] = [min(spans[-1][0], stamp), max(spans[-1][1], end)]
        else:
            spans.append([stamp, end])
        # A recording that begins within a group of pictures has some that never show.
        if len(spans) == 1 and self.origin is not None and spans[0][0] < self.origin < spans[0][1]:
            spans[0][0] = self.origin


class Clock:
    """Turns frames' timestamps into seconds. If told to `mend`, it carries on evenly across a jump."""

    def __init__(self, stream: VideoStream, origin: int, mend: bool) -> None:
        assert stream.time_base
        self.tick = stream.time_base
        self.usual_ticks, self.longest_gap = usual_ticks(stream), longest_gap_ticks(stream)
        self.origin, self.mend = origin, mend
        self.previous, self.expected = -1, 0

    def advance(self, stamp: int | None, ticks: int) -> tuple[float, float]:
        """When the next frame appears, and when it ends."""
        position = self.expected if stamp is None else stamp - self.origin
        if self.mend and not self.previous < position <= self.expected + self.longest_gap:
            self.origin += position - self.expected
            position = self.expected
        self.previous, self.expected = position, position + (ticks or self.usual_ticks)
        return self._seconds(position), self._seconds(self.expected)

    def _seconds(self, ticks: int) -> float:
        # To the microsecond, as the API gives times: one that a caller sends back finds the same frame.
        return round(ticks * self.tick.numerator / self.tick.denominator, 6)
