"""Fetches the passages that could be evidence. A day of video has too many to weigh them all."""

from collections.abc import Collection

from more_itertools import map_reduce
from sqlalchemy import case
from sqlmodel import col, func, select

from grab_gateway.answers.question import Question
from grab_shared.catalog import Indexed
from grab_shared.database import Database
from grab_shared.fulltext import FullText
from grab_shared.spelling import outline, tokenize
from grab_shared.tables import PassageRow, RunRow, VideoRow
from grab_shared.vocabulary import SEARCHABLE, WORD_LAYERS, Layer, Passage, Span

NEAREST = 300  # passages of each layer
EXCERPTS_PER_WORD, MOST_EXCERPTS = 500, 20
# A line is permanent if it is up for most of the video, or for a fair part of it and keeps returning, as no slide does.
MOST, FAIR_PART, RETURNS = 0.75, 0.4, 4
LONGEST_SHOWN = 500  # lines that are weighed for that


class Passages:
    """Those of one video's layers that are indexed."""

    def __init__(self, database: Database, video: Indexed) -> None:
        self.database, self.video = database, video
        published = select(RunRow.layer, RunRow.id).where(
            RunRow.content_id == video.video.content_id,
            col(RunRow.layer).in_(WORD_LAYERS),
            col(RunRow.status).in_(SEARCHABLE),
        )
        with database.read() as session:
            self.runs = {Layer(layer): run_id for layer, run_id in session.exec(published)}

    def likely(self, layer: Layer, question: Question, focus: Span) -> list[Passage]:
        """In order: those near the focus, those around the question's words, and the opening titles."""
        if layer not in self.runs:
            return []
        found = self._around_words(layer, question) + self._nearest(layer, focus)
        if question.wants_quotation:
            found += self._nearest(layer, Span(0, 0))
        # Lines that appear at once stay in their reading order.
        return sorted(dict.fromkeys(Passage(*each[:3]) for each in found), key=lambda passage: passage.start)

    def permanent(self) -> Collection[str]:
        """Lines that stay on screen, in each way that they were read. A logo is lost and found again many times."""
        seconds = func.sum(col(PassageRow.end) - col(PassageRow.start))
        query = select(PassageRow.text, seconds, func.count()).where(PassageRow.run_id == self.runs.get(Layer.TEXT, -1))
        with self.database.read() as session:
            rows = session.exec(query.group_by(PassageRow.text).order_by(seconds.desc()).limit(LONGEST_SHOWN)).all()
        permanent: set[str] = set()
        for alike in map_reduce(rows, lambda row: outline("".join(t.spelling for t in tokenize(row[0])))).values():
            texts, lengths, counts = zip(*alike, strict=True)
            if sum(lengths) >= (FAIR_PART if sum(counts) >= RETURNS else MOST) * self.video.media.duration:
                permanent.update(texts)
        return permanent

    def _nearest(self, layer: Layer, focus: Span) -> list[Passage]:
        start, end, middle = col(PassageRow.start), col(PassageRow.end), sum(focus) / 2
        gap = case((start > middle, start - middle), (end < middle, middle - end), else_=0)
        query = select(PassageRow.id, start, end, PassageRow.text).where(PassageRow.run_id == self.runs[layer])
        with self.database.read() as session:
            rows = session.exec(query.order_by(gap, col(PassageRow.id)).limit(NEAREST)).all()
        return [Passage(start, end, text) for _, start, end, text in sorted(rows)]

    def _around_words(self, layer: Layer, question: Question) -> list[Passage]:
        fulltext = FullText(self.database, [layer], col(VideoRow.id) == self.video.video.id)
        worth: dict[int, float] = {}
        for excerpts in fulltext.find([[word] for word in question.words], EXCERPTS_PER_WORD):
            for excerpt in excerpts:
                worth[excerpt] = worth.get(excerpt, 0) + 1 / len(excerpts)  # rare words first
        best = sorted(worth, key=worth.__getitem__, reverse=True)[:MOST_EXCERPTS]
        return [passage for excerpt in fulltext.read(best, self.video.model.name) for passage in excerpt.passages]
