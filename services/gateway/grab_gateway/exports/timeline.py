"""OpenTimelineIO, and Final Cut Pro 7 XML through its adapter."""

import math
from fractions import Fraction
from typing import Any
from xml.etree import ElementTree

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from grab_gateway.exports.sequence import SMPTE_RATES, Event, Footage, Sequence, one_line
from grab_shared.timebase import Timebase
from grab_shared.vocabulary import Span

MOST_CHANNELS = 16


def write_otio(sequence: Sequence) -> str:
    """Each clip keeps its own rate, and has a sound track for each of its file's."""

    def clip(number: int, event: Event, track: int) -> Any:
        base = event.footage.base
        made = _clip(event, base, _range(base.first + event.source.start, len(event.source), base.rate), track)
        made.metadata["Resolve_OTIO"] = {"Link Group ID": number}  # the format itself has no links
        made.metadata["grab"] = event.mark.model_dump()
        return made

    timeline = _timeline(sequence)
    sound_tracks = [len(event.footage.channels) for event in sequence.events]
    for track in range(max(sound_tracks) + 1):
        items = [
            clip(number, event, track) if track <= count else _gap(len(event.source), event.footage.base.rate)
            for number, (event, count) in enumerate(zip(sequence.events, sound_tracks, strict=True), 1)
        ]
        timeline.tracks.append(_track(track, items))
    return str(otio.adapters.write_to_string(timeline, "otio_json"))


def write_xml(sequence: Sequence) -> str:
    """This format has a track for each channel."""
    rate = sequence.base.rate

    def clip(number: int, event: Event, track: int) -> Any:
        # The adapter can't spell the timecode of an odd rate such as 15.
        base = event.footage.base
        base = base if base.rate in SMPTE_RATES else Timebase(rate, first=base.first * math.ceil(rate) // base.nominal)
        # Premiere and Resolve read `in` and `out` at the sequence's rate, whatever the clip's own is.
        first = base.first * rate / base.rate + event.conformed.start
        made = _clip(event, base, _range(first, len(event.conformed), rate), track)
        made.media_reference.target_url = event.footage.url.replace("file:///", "file://localhost/", 1)
        made.media_reference.metadata["fcp_xml"] = _file_details(event.footage, base)
        source = {"sourcetrack": {"mediatype": "audio", "trackindex": track}} if track else {}
        made.metadata["fcp_xml"] = {"@id": f"clipitem-{number * 100 + track}", "enabled": "TRUE", **source}
        return made

    timeline = _timeline(sequence)
    timeline.metadata["fcp_xml"] = {
        "timecode": _counting(sequence.base),
        "media": {"video": {"format": _picture(sequence.events[0].footage, sequence.base)}},
    }
    channels = [min(sum(event.footage.channels), MOST_CHANNELS) for event in sequence.events]
    for track in range(max(channels) + 1):
        items = [
            clip(number, event, track) if track <= count else _gap(len(event.record), rate)
            for number, (event, count) in enumerate(zip(sequence.events, channels, strict=True), 1)
        ]
        timeline.tracks.append(_track(track, items))
    document = ElementTree.fromstring(otio.adapters.write_to_string(timeline, "fcp_xml"))
    _mend_clips(document, sequence)
    _link_sound_to_picture(document)
    ElementTree.indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{ElementTree.tostring(document, "unicode")}\n'


def _timeline(sequence: Sequence) -> Any:
    start = RationalTime(sequence.base.first, float(sequence.base.rate))
    return otio.schema.Timeline(sequence.name, global_start_time=start)


def _track(number: int, items: list[Any]) -> Any:
    """Track 0 is the picture."""
    kinds = otio.schema.TrackKind
    return otio.schema.Track(f"A{number}" if number else "V1", items, kind=kinds.Audio if number else kinds.Video)


def _clip(event: Event, base: Timebase, used: Any, track: int) -> Any:
    footage = event.footage
    whole = _range(base.first, len(base.frames(Span(0, footage.media.duration))), base.rate)
    clip = otio.schema.Clip(one_line(footage.name), otio.schema.ExternalReference(footage.url, whole), used)
    clip.media_reference.name = clip.name
    clip.metadata["cmx_3600"] = {"reel": footage.reel}
    if event.comment and not track:
        clip.markers.append(
            otio.schema.Marker(event.comment, TimeRange(used.start_time, RationalTime(0, used.start_time.rate)))
        )
    return clip


def _range(first: int | Fraction, count: int, rate: Fraction) -> Any:
    return TimeRange(RationalTime(float(first), float(rate)), RationalTime(count, float(rate)))


def _gap(frames: int, rate: Fraction) -> Any:
    return otio.schema.Gap(source_range=_range(0, frames, rate))


def _counting(base: Timebase) -> dict[str, Any]:
    return {"displayformat": "DF" if base.drop_frame else "NDF"}


def _picture(footage: Footage, base: Timebase) -> dict[str, Any]:
    rate = {"timebase": base.nominal, "ntsc": str(base.rate != base.nominal).upper()}
    size = {"width": footage.media.width, "height": footage.media.height, "pixelaspectratio": "square"}
    return {"samplecharacteristics": {"rate": rate, **size}}


def _file_details(footage: Footage, base: Timebase) -> dict[str, Any]:
    sound = {"audio": [{"channelcount": count} for count in footage.channels]} if footage.channels else {}
    return {"timecode": _counting(base) | {"reel": {"name": footage.reel}}, "media": {"video": {}, **sound}}


def _mend_clips(document: ElementTree.Element, sequence: Sequence) -> None:
    """The adapter gives a clip two rates and its own length for its file's, and counts markers from midnight."""
    by_start = {str(event.record.start): event.footage for event in sequence.events}
    for item in document.iter("clipitem"):
        item.remove(item.findall("rate")[-1])
        for duration in item.findall("duration"):
            duration.text = str(len(sequence.base.frames(Span(0, by_start[item.findtext("start", "")].media.duration))))
        for edge in (*item.findall("marker/in"), *item.findall("marker/out")):
            edge.text = item.findtext("in") if edge.tag == "in" else "-1"


def _link_sound_to_picture(document: ElementTree.Element) -> None:
    """The adapter drops links. An event's clips are those that start at the same frame."""
    events: dict[str | None, list[tuple[ElementTree.Element, dict[str, object]]]] = {}
    for kind in ("video", "audio"):
        for track_index, track in enumerate(document.iterfind(f".//sequence/media/{kind}/track"), 1):
            for clip_index, item in enumerate(track.iterfind("clipitem"), 1):
                place = {"linkclipref": item.get("id"), "mediatype": kind, "trackindex": track_index}
                events.setdefault(item.findtext("start"), []).append((item, {**place, "clipindex": clip_index}))
    for clips in events.values():
        for item, _ in clips if len(clips) > 1 else ():
            for _, fields in clips:
                link = ElementTree.SubElement(item, "link")
                for name, value in fields.items():
                    ElementTree.SubElement(link, name).text = str(value)
