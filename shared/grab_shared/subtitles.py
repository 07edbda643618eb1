"""Reads SRT, WebVTT and ASS as people save them, and writes WebVTT."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import NamedTuple

import chardet
import pysubs2
from more_itertools import sliced, split_at

from grab_shared.errors import InvalidRequestError
from grab_shared.vocabulary import Passage, clock_time

MAX_SUBTITLES_SIZE = 10**7
MAX_CUE_LENGTH = 10_000  # in characters, without markup
UNTIMED_SECONDS = 2  # for a cue that ends no later than it starts
ROLLING_LINES, ROLLING_GAP = 3, 0.05  # the most lines that one cue carries over from the last, and the longest wait

# What subtitles are saved in. Each rarer one would be another way to guess wrong.
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949", "cp1250", "cp1251",
    "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "big5", "euc-jp", "gb18030", "iso8859-2",
    "koi8-r", "ascii",
)  # fmt: skip

# No pattern here may rescan what it has passed, or a long line would take quadratic time.
TIME = r"(-?)(?:(\d{1,4}):)?(\d{1,3}):(\d\d?)(?:(?:[.,]|:(?=\d{3})) ?(\d{1,9}))?(?![\d:.,])"
TIMING = re.compile(rf"(?:\d{{1,9}}\s+)?{TIME}\s*(?:[-\u2013\u2014]{{1,3}} ?>|\u2192)\s*{TIME}")
MEANT_AS_TIMING = re.compile(r"-?\d{1,4}[:.]\d\S{0,20}\s*-->")
NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # colours, in what a program printed to a terminal
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
LINE_BREAK = re.compile(r"\\N|<br ?/?>|<BR ?/?>")
# Only tags that players know, so that "a <b or c> d" and "<inaudible>" stay.
MARKUP = re.compile(
    r"<r[tp](?:\.[^<>\s]*)?>[^<]*"  # how a word is pronounced, which would split it from the next
    r"|</?(?:[bcisu]|em|strong|ruby|r[btp])(?:\.[^<>\s]*)? ?>"
    r"|</?(?:v|lang|font|span)(?:[.\s][^<>]*)?>"
    r"|<\d+:[\d:.]+>|\{\\[^{}]*\}|\{y:[biu]+\}|\{/?[biu]\}",
    re.IGNORECASE,
)
ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")
ASS_OVERRIDE = re.compile(r"\{[^{}]*\}")
ASS_DRAWING = re.compile(r"\\p[1-9]")


class Cue(NamedTuple):
    start: float
    end: float
    text: str  # with its markup and line breaks


def parse_subtitles(data: bytes) -> list[Passage]:
    """In order of time, each one line of plain text."""
    check_size(len(data))
    text = INVISIBLE.sub("", data.decode(encoding_of(data), "replace"))
    lines = [line.strip() for line in text.replace("\r\r\n", "\n").splitlines()]
    cues = list(_cues(lines)) or list(_ass_cues(lines))
    if not cues and any(lines) and not next(filter(None, lines)).startswith(("WEBVTT", "[Script Info]")):
        raise InvalidRequestError("It is not SRT, WebVTT or ASS: it has no line like 00:00:01,000 --> 00:00:02,500.")
    return passages_of(cues)


def check_size(size: int) -> None:
    if size > MAX_SUBTITLES_SIZE:
        raise InvalidRequestError(f"Subtitles can take {MAX_SUBTITLES_SIZE // 10**6} MB, and these take more.")


def encoding_of(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=MAX_SUBTITLES_SIZE, include_encodings=ENCODINGS, no_match_encoding=None)
    if not found["encoding"]:
        raise InvalidRequestError("It is not text in any known encoding. Save it as SRT or WebVTT, in UTF-8.")
    return found["encoding"]


def _cues(lines: list[str]) -> Iterator[Cue]:
    """SRT and WebVTT alike. pysubs2 would take notes and ids for speech, and drop a last line that is a number."""
    timings = [(index, times) for index, line in enumerate(lines) if line and (times := _times(line, index + 1))]
    if not timings:
        return
    is_numbered = _last_words(lines[: timings[0][0]]).isdecimal()
    for (index, times), stop in zip(timings, [*(index for index, _ in timings[1:]), len(lines)], strict=True):
        body = lines[index + 1 : stop]
        # The last has no label after it, unless the file was cut off there.
        if stop < len(lines) or body[-2:] == ["", str(len(timings) + 1)]:
            body = _without_label(body, is_numbered)
        own, *others = split_at(body, lambda line: not line)
        more = (line for block in others if block and not NOT_A_CUE.match(block[0]) for line in block)
        yield Cue(*times, "\n".join([*own, *more]))


def _last_words(lines: list[str]) -> str:
    return next(filter(None, reversed(lines)), "")


def _times(line: str, number: int) -> tuple[float, float] | None:
    match = TIMING.match(line)
    if match and (match[2] or match[5]):  # 10:30 alone may be hours and minutes
        return _seconds(*match.groups("")[:5]), _seconds(*match.groups("")[5:])
    if MEANT_AS_TIMING.match(line):
        raise InvalidRequestError(f"The times on line {number} ({line[:60]}) are not like 00:00:01,000.")
    return None


def _seconds(sign: str, hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return float(f"{sign}{int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)}.{fraction}")


def _without_label(body: list[str], is_numbered: bool) -> list[str]:
    """The lines between two timings may end with the next cue's number or id, or with words that are a number."""
    if not any(body):
        return []
    last = max(index for index, line in enumerate(body) if line)
    is_set_apart = last > 0 and not body[last - 1]
    touches_next = last == len(body) - 1
    signs = is_set_apart + touches_next + (is_numbered and body[last].isdecimal())
    return body[:last] if signs >= 2 else body


def _ass_cues(lines: list[str]) -> Iterator[Cue]:
    try:
        events = pysubs2.SSAFile.from_string("\n".join(each for each in lines if each.startswith("Dialogue:")), "ass")
    except ValueError as error:
        raise InvalidRequestError(f"One of its Dialogue lines can't be read ({str(error)[:80]}).") from None
    return (Cue(event.start / 1000, event.end / 1000, without_overrides(event.text)) for event in events)


def without_overrides(ass: str) -> str:
    """In ASS all that is in braces is hidden, and a drawing's text is coordinates."""
    return "" if ASS_DRAWING.search(ass) else ASS_OVERRIDE.sub("", ass).replace("\\n", "\n")


def passages_of(cues: Iterable[Cue]) -> list[Passage]:
    """Words that stay on screen from one cue to the next, as in rolling captions, are said once."""
    plain = dict.fromkeys((cue.start, cue.end, _plain_lines(cue)) for cue in cues)
    passages: list[Passage] = []
    shown: tuple[str, ...] = ()
    for start, end, lines in sorted(plain, key=lambda cue: cue[:2]):
        start, end = round(max(start, 0), 3), round(end if end > start else start + UNTIMED_SECONDS, 3)
        if not lines or end <= start:
            continue
        follows_on = passages and start <= passages[-1].end + ROLLING_GAP
        counts = range(1, ROLLING_LINES + 1) if follows_on else ()
        kept = max((count for count in counts if shown[-count:] == lines[:count]), default=0)
        if lines[kept:]:
            passages.append(Passage(start, end, " ".join(lines[kept:])))
        else:
            passages[-1] = passages[-1]._replace(end=max(end, passages[-1].end))
        shown = lines
    return passages


def _plain_lines(cue: Cue) -> tuple[str, ...]:
    text = MARKUP.sub("", LINE_BREAK.sub("\n", cue.text)).replace("\\h", " ")
    text = INVISIBLE.sub("", ENTITY.sub(_character, text))
    if len(text) > MAX_CUE_LENGTH:
        when = clock_time(max(cue.start, 0))
        raise InvalidRequestError(f"The subtitle at {when} has more than {MAX_CUE_LENGTH:,} characters.")
    # In slices, because ordering a run of accents takes quadratic time.
    text = "".join(unicodedata.normalize("NFC", part) for part in sliced(text, 500))
    return tuple(" ".join(words) for line in text.splitlines() if (words := line.split()))


def _character(entity: re.Match[str]) -> str:
    # `unescape` alone would find &not in "Q&notes".
    return html.unescape(entity[0]) if entity[1].startswith("#") else html5.get(entity[1], entity[0])


def to_webvtt(passages: Iterable[Passage]) -> Iterator[str]:
    """The file, in pieces to be joined."""
    yield "WEBVTT\n"
    for passage in passages:
        if text := html.escape(" ".join(passage.text.replace("\0", "").split()), quote=False):
            start = round(max(passage.start, 0) * 1000)
            yield f"\n{_webvtt_time(start)} --> {_webvtt_time(max(round(passage.end * 1000), start + 1))}\n{text}\n"


def _webvtt_time(milliseconds: int) -> str:
    return "{:02}:{:02}:{:02}.{:03}".format(*pysubs2.time.ms_to_times(milliseconds))
