"""`grab eval`: how often each way of searching finds what a user has labelled."""

from collections.abc import Sequence
from statistics import fmean

from more_itertools import map_reduce
from rich.progress import track

from grab_cli.client import Client, list_videos, match_videos
from grab_cli.labels import Label
from grab_cli.terminal import messages, print_table
from grab_shared.errors import GrabError
from grab_shared.search_contract import Moment, SearchRequest
from grab_shared.vocabulary import SEARCHABLE, Layer, Method, Rerank

WAYS = {
    "default": (Rerank.AUTO, Method.AUTO, list(Layer)),
    "pictures": (Rerank.AUTO, Method.AUTO, [Layer.VISUAL]),
    "no rerank": (Rerank.NONE, Method.AUTO, [Layer.VISUAL]),
    "paper": (Rerank.SUPERGLOBAL, Method.ABTS, [Layer.VISUAL]),
}
MEASURES = ("video_r1", "r1_iou5", "r1_iou7", "r5_iou5", "known_miou", "confident")

Row = dict[str, str | float]


def evaluate(client: Client, labels: Sequence[Label]) -> list[Row]:
    """A row for each kind of label and way of searching, with each measure as a percentage."""
    ids = _video_ids(client, labels)
    tried = [
        ((label.kind, way), _measure(client, label, ids.get(label.video or ""), *WAYS[way]))
        for label in track(labels, "Searching", console=messages, transient=True, disable=not messages.is_terminal)
        for way in WAYS
    ]
    groups = map_reduce(tried, lambda pair: pair[0], lambda pair: pair[1])
    return [
        {"kind": kind, "queries": len(results), "search": way, **_percentages(results)}
        for (kind, way), results in groups.items()
    ]


def print_scores(rows: list[Row]) -> None:
    cells = [
        (
            *(str(row[name]) for name in ("kind", "queries", "search")),
            *(f"{row[measure]:.0f}" if measure in row else "" for measure in MEASURES),
        )
        for row in rows
    ]
    print_table(("Kind", "Queries", "Search", *MEASURES), cells, text=("Kind", "Search"))


def _video_ids(client: Client, labels: Sequence[Label]) -> dict[str, str]:
    """All are checked before any search, since a video that can't be found would pass for a miss."""
    videos, ids = list_videos(client), {}
    for name in dict.fromkeys(label.video for label in labels if label.video):
        video, *others = match_videos(videos, name)
        if others:
            raise GrabError(f"A label names {name}, which is a folder. Name one video.")
        if video.status not in SEARCHABLE:
            raise GrabError(f"A label names {name}, whose status is {video.status}. Index it first.")
        latest = max(start for label in labels if label.video == name for start, _ in label.spans)
        if latest >= (video.duration or 0):
            raise GrabError(f"A label starts at {latest:g} in {name}, which ends at {video.duration}. Use seconds.")
        ids[name] = video.id
    return ids


def _measure(
    client: Client, label: Label, video_id: str | None, rerank: Rerank, method: Method, layers: list[Layer]
) -> dict[str, float]:
    def overlap(moment: Moment) -> float:
        return max(_iou(span, moment) for span in label.spans) if moment.video_id == video_id else 0

    request = SearchRequest(query=label.query, limit=5, rerank=rerank, method=method, layers=layers)
    anywhere = client.search(request)
    measured: dict[str, float] = {} if anywhere.found is None else {"confident": anywhere.found}
    if video_id is None:
        return measured
    inside = client.search(request.model_copy(update={"video_ids": [video_id]}))
    overlaps = [*map(overlap, anywhere.items), 0]
    return measured | {
        "video_r1": any(moment.video_id == video_id for moment in anywhere.items[:1]),
        "r1_iou5": overlaps[0] >= 0.5,
        "r1_iou7": overlaps[0] >= 0.7,
        "r5_iou5": max(overlaps) >= 0.5,
        "known_miou": sum(map(overlap, inside.items[:1])),
    }


def _iou(span: tuple[float, float], moment: Moment) -> float:
    start, end = span
    return max(min(end, moment.end) - max(start, moment.start), 0) / (max(end, moment.end) - min(start, moment.start))


def _percentages(results: list[dict[str, float]]) -> dict[str, float]:
    values = {measure: [result[measure] for result in results if measure in result] for measure in MEASURES}
    return {measure: round(100 * fmean(each), 1) for measure, each in values.items() if each}
