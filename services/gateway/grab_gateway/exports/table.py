"""CSV, for a spreadsheet."""

import csv
from io import StringIO

from grab_gateway.exports.sequence import Event, Sequence
from grab_shared.timebase import Timebase


def write_csv(sequence: Sequence) -> str:
    rows = [_row(number, event, sequence.base) for number, event in enumerate(sequence.events, 1)]
    writer = csv.DictWriter(text := StringIO(), list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel doesn't read UTF-8


def _row(number: int, event: Event, sequence: Timebase) -> dict[str, str | float]:
    footage, base = event.footage, event.footage.base
    return {
        "number": number,
        "video_id": footage.video_id,
        "video_name": footage.name,
        "reel": footage.reel,
        "start": round(event.span.start, 6),
        "end": round(event.span.end, 6),
        "source_in": base.timecode(event.source.start),
        "source_out": base.timecode(event.source.stop),
        "frames": len(event.source),
        "frame_rate": round(float(base.rate), 3),
        "record_in": sequence.timecode(event.record.start),
        "record_out": sequence.timecode(event.record.stop),
        **event.mark.model_dump(include={"query", "note", "question", "answer"}),
        "path": footage.url,
    }


def _inert(cell: str | float) -> str | float:
    """A spreadsheet runs text that begins like a formula, even in quotes."""
    if isinstance(cell, str) and (cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(tuple("\t\r\n"))):  # noqa: RUF001
        return f"'{cell}"
    return cell
