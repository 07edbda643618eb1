"""Holds a moment to the lengths that a caller asks for."""

from grab_shared.vectors import Times
from grab_shared.vocabulary import Lengths, Span


def fit(span: Span, pivot: float, lengths: Lengths, room: Span, shot_edges: Times) -> Span:
    """Inside `room`, and around the pivot. It is shorter than the least only if the room is."""
    span = _within(span, room)
    if span.seconds > lengths.most:
        return span.part_around(pivot, lengths.most)
    if span.seconds >= lengths.least:
        return span
    # Take the rest of its own shots before any of another.
    shots = Span(float(shot_edges[shot_edges <= span.start][-1]), float(shot_edges[shot_edges >= span.end][0]))
    shots = _within(shots, room)
    if shots.seconds >= lengths.least:
        return shots.part_around((span.start + span.end) / 2, lengths.least)
    return room.part_around((shots.start + shots.end) / 2, lengths.least)


def _within(span: Span, room: Span) -> Span:
    return Span(max(span.start, room.start), min(span.end, room.end))
