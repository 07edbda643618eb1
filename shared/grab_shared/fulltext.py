"""The database's own full-text search, over excerpts: FTS5 in SQLite, and a GIN index in Postgres."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, column, table, text
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from grab_shared.database import Database
from grab_shared.spelling import index_terms, tokenize
from grab_shared.tables import ContentRow, ExcerptRow, RunRow, VideoRow
from grab_shared.vocabulary import SEARCHABLE, Layer, Passage, Word

# Excerpts overlap, so a phrase that takes up to 20 seconds is whole in one.
EXCERPT_SECONDS, EXCERPT_EVERY = 60, 40

# An excerpt must hold a term of each set.
Probe = Sequence[Collection[str]]


class Excerpt(NamedTuple):
    run_id: int  # of its video's pictures, by which searches know a video
    duration: float  # of that video
    layer: Layer
    passages: list[Passage]


def excerpt_rows(passages: Iterable[Passage]) -> Iterator[dict[str, Any]]:
    by_number: dict[int, list[Passage]] = defaultdict(list)
    for passage in passages:
        first = max(int((passage.start - EXCERPT_SECONDS) // EXCERPT_EVERY) + 1, 0)
        for number in range(first, int(passage.end // EXCERPT_EVERY) + 1):
            by_number[number].append(passage)
    for number, held in sorted(by_number.items()):
        if not set(held) <= set(by_number.get(number - 1, ())):  # as when a slide stays up
            terms = index_terms([token for passage in held for token in tokenize(passage.text)])
            yield {"passages": held, "terms": " ".join(sorted(terms))}


class FullText:
    """The excerpts of some layers of some videos."""

    def __init__(self, database: Database, layers: Collection[Layer], *videos: ColumnElement[bool]) -> None:
        self.database = database
        wanted = select(VideoRow.id).where(VideoRow.content_id == RunRow.content_id, VideoRow.inspected, *videos)
        self.in_scope = (
            select(ExcerptRow.id, ExcerptRow.run_id)
            .join(RunRow, col(RunRow.id) == ExcerptRow.run_id)
            .where(col(RunRow.layer).in_(layers), wanted.exists())
        )

    def find(self, probes: Sequence[Probe], limit: int) -> list[dict[int, int]]:
        """For each probe, up to `limit` excerpts' ids, each with its run's."""
        with self.database.read() as session:
            query, joint, choice = _dialect(session, self.in_scope.limit(limit))
            # Terms are in lower case and have no ASCII punctuation, so none is an operator in either syntax.
            asked = (joint.join(f"({choice.join(terms)})" for terms in probe) for probe in probes)
            return [dict(session.connection().execute(query, {"asked": each}).all()) for each in asked]

    def read(self, ids: Collection[int], model_name: str) -> list[Excerpt]:
        pictures = aliased(RunRow)
        query = (
            select(pictures.id, ContentRow.duration, RunRow.layer, ExcerptRow.passages)
            .select_from(ExcerptRow)
            .join(RunRow, col(RunRow.id) == ExcerptRow.run_id)
            .join(ContentRow, col(ContentRow.id) == RunRow.content_id)
            .join(pictures, col(pictures.content_id) == ContentRow.id)
            .where(col(ExcerptRow.id).in_(ids), pictures.model == model_name, col(pictures.status).in_(SEARCHABLE))
            .order_by(col(ExcerptRow.id))
        )
        with self.database.read() as session:
            rows = session.exec(query).all()
        return [
            Excerpt(run_id, duration, Layer(layer), list(map(_passage, held))) for run_id, duration, layer, held in rows
        ]


def _dialect(session: Session, query: Select[int, int]) -> tuple[Select[int, int], str, str]:
    """The query, kept to what matches `:asked`, and how that says "and" and "or"."""
    if session.get_bind().dialect.name == "postgresql":
        return query.where(text("array_to_tsvector(string_to_array(terms, ' ')) @@ CAST(:asked AS tsquery)")), "&", "|"
    index = table("fulltext", column("rowid"))
    return query.join(index, index.c.rowid == ExcerptRow.id).where(text("fulltext MATCH :asked")), " AND ", " OR "


def _passage(stored: Any) -> Passage:
    start, end, text, words = stored
    return Passage(start, end, text, tuple(Word(*word) for word in words))
