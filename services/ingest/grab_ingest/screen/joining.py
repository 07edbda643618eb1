"""Makes one account of a video's text from those of its stretches."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grab_ingest.screen.wording import letters, same_but_for_clock, same_words
from grab_shared.vocabulary import Passage

GAP_SECONDS = 0.5  # a line that is back within this time never left
TOGETHER_SECONDS = 0.3


class _Line(NamedTuple):
    passage: Passage
    rank: int  # lines that leave together are yielded in reading order


def join(passages: list[Passage]) -> list[Passage]:
    """In order of appearance. Lines that come and go together get the same times, and are in reading order."""
    joined = []
    for arrivals in _together(_continued(passages), lambda line: line.passage.start):
        for block in _together(arrivals, lambda line: line.passage.end):
            start, end = min(line.passage.start for line in block), block[-1].passage.end
            joined += [Passage(start, end, line.passage.text) for line in sorted(block, key=lambda line: line.rank)]
    return sorted(joined, key=lambda passage: passage.start)


def _continued(passages: list[Passage]) -> list[_Line]:
    lines: list[_Line] = []
    showing: list[int] = []
    for rank, new in sorted(enumerate(passages), key=lambda ranked: ranked[1].start):
        showing = [index for index in showing if lines[index].passage.end >= new.start - GAP_SECONDS]
        earlier = [index for index in showing if _continues(lines[index].passage, new)]
        if not earlier:
            showing.append(len(lines))
            lines.append(_Line(new, rank))
            continue
        index = max(earlier, key=lambda index: letters(lines[index].passage.text) == letters(new.text))
        old = lines[index].passage
        text = max(old, new, key=lambda passage: passage.end - passage.start).text
        lines[index] = _Line(Passage(old.start, max(old.end, new.end), text), max(rank, lines[index].rank))
    return lines


def _continues(old: Passage, new: Passage) -> bool:
    if old.end > new.start + GAP_SECONDS:  # both are on screen at once
        return old.text == new.text
    # Stretches meet on whole seconds. Elsewhere, lines that differ have been told apart on better evidence.
    if old.end == new.start and new.start % 1 == 0:
        return same_words(old.text, new.text) or same_but_for_clock(old.text, new.text)
    return letters(old.text) == letters(new.text)


def _together(lines: Iterable[_Line], time: Callable[[_Line], float]) -> Iterator[list[_Line]]:
    group: list[_Line] = []
    for line in sorted(lines, key=time):
        if group and time(line) - time(group[0]) > TOGETHER_SECONDS:
            yield group
            group = []
        group.append(line)
    if group:
        yield group
