"""CMX 3600.

OpenTimelineIO's adapter reads these in the tests. It doesn't write them, because it leaves out the sound and the
FCM statements, and counts all 29.97 as drop-frame.
"""

import re
from itertools import count
from unicodedata import normalize

from grab_gateway.exports.sequence import Event, Footage, Sequence, distinct, one_line
from grab_shared.errors import InvalidRequestError
from grab_shared.timebase import Timebase

MAX_EVENTS = 999
RESERVED_REELS = {"AX", "BL", "BLK", "BLACK", "BARS"}  # a conform would put black or bars in their place


def write_edl(sequence: Sequence, long_reels: bool) -> str:
    if len(sequence.events) > MAX_EVENTS:
        raise InvalidRequestError(f"An EDL holds {MAX_EVENTS} events. Use another format, or fewer moments.")
    width = 32 if long_reels else 8
    reels = _reels(distinct(event.footage for event in sequence.events), width)
    drop_frame = sequence.base.drop_frame
    lines = [f"TITLE: {sequence.name[:70]}", _frame_code_mode(drop_frame)]
    for number, event in enumerate(sequence.events, 1):
        footage, base = event.footage, _source_timebase(event, sequence.base)
        lines.append("")
        if base.drop_frame != drop_frame:
            lines.append(_frame_code_mode(drop_frame := base.drop_frame))
        tracks = ("V", "B", "AA/V")[min(sum(footage.channels), 2)]
        source = f"{base.timecode(0)} {base.timecode(len(event.record))}"
        record = f"{sequence.base.timecode(event.record.start)} {sequence.base.timecode(event.record.stop)}"
        lines.append(f"{number:03}  {reels[footage.video_id]:{width}} {tracks:5} C        {source} {record}")
        lines += [f"* FROM CLIP NAME: {one_line(footage.name)}", f"* FROM CLIP: {footage.url}"]
        if base.rate != footage.base.rate:
            own = " ".join(map(footage.base.timecode, (event.source.start, event.source.stop)))
            lines.append(f"* SOURCE TIMECODE AT {float(footage.base.rate):.5g} FPS: {own}")
        if event.comment:
            lines.append(f"* COMMENT: {event.comment}")
    return "\r\n".join([*lines, ""])


def _frame_code_mode(drop_frame: bool) -> str:
    return f"FCM: {'DROP' if drop_frame else 'NON-DROP'} FRAME"


def _source_timebase(event: Event, sequence: Timebase) -> Timebase:
    """From the event's first frame. An EDL has one rate, so another keeps its clock and has its frames scaled."""
    own = event.footage.base
    clock, separator, frames = re.split(r"([:;])(?=\d+$)", own.timecode(event.source.start))
    return Timebase.starting_at(sequence.rate, f"{clock}{separator}{-(-int(frames) * sequence.nominal // own.nominal)}")


def _reels(footage: list[Footage], width: int) -> dict[str, str]:
    """By video id. Files that state the same reel share a name, and no others do."""
    names: dict[str, str] = {}
    for each in footage:
        plain = normalize("NFKD", each.reel).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "_", plain).strip("_").upper() or "REEL"
        choices = (stem[: width - len(str(n or ""))] + str(n or "") for n in count())
        taken = RESERVED_REELS.union(names.values())
        names.setdefault(each.stated_reel or each.video_id, next(name for name in choices if name not in taken))
    return {each.video_id: names[each.stated_reel or each.video_id] for each in footage}
