"""The database's own full-text search, over excerpts: FTS5 in SQLite, and a GIN index in Postgres."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Function, String, cast, column, func, table, text
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from grab_shared.database import Database
from grab_shared.spelling import index_terms, tokenize
from grab_shared.tables import ContentRow, ExcerptRow, RunRow, VideoRow, installation
from grab_shared.tables.words import stored_passage
from grab_shared.vocabulary import SEARCHABLE, Layer, Passage

# Excerpts overlap, so a phrase that takes up to 20 seconds is whole in one.
EXCERPT_SECONDS, EXCERPT_EVERY = 60, 40
FEW_RUNS = 20

# An excerpt must hold a term of each set.
Probe = Sequence[Collection[str]]


class Dialect(NamedTuple):
    probes: Function[Any]  # a row for each in the JSON list `:asked`
    matching: SelectOfScalar[str]
    both: str
    either: str


_IDS = (cast(ExcerptRow.id, String) + " " + cast(ExcerptRow.run_id, String)).label("ids")
_EXCERPTS = select(_IDS).select_from(ExcerptRow).join(RunRow, col(RunRow.id) == ExcerptRow.run_id)
_FTS5 = table("fulltext", column("rowid"))
DIALECTS = {
    "postgresql": Dialect(
        func.json_array_elements_text(text("CAST(:asked AS json)")),
        _EXCERPTS.where(text("fulltext @@ CAST(probe.value AS tsquery)")),
        "&",
        "|",
    ),
    "sqlite": Dialect(
        func.json_each(text(":asked")),
        _EXCERPTS.join(_FTS5, _FTS5.c.rowid == ExcerptRow.id).where(text("fulltext MATCH probe.value")),
        " AND ",
        " OR ",
    ),
}


class Excerpt(NamedTuple):
    run_id: int  # of its video's pictures, by which searches know a video
    duration: float  # of that video
    layer: Layer
    passages: list[Passage]


def excerpt_rows(run_id: int, passages: Iterable[Passage]) -> Iterator[dict[str, Any]]:
    by_number: dict[int, list[Passage]] = defaultdict(list)
    for passage in passages:
        first = max(int((passage.start - EXCERPT_SECONDS) // EXCERPT_EVERY) + 1, 0)
        for number in range(first, int(passage.end // EXCERPT_EVERY) + 1):
            by_number[number].append(passage)
    for number, held in sorted(by_number.items()):
        if not set(held) <= set(by_number.get(number - 1, ())):  # as when a slide stays up
            terms = index_terms([token for passage in held for token in tokenize(passage.text)])
            yield {"run_id": run_id, "passages": held, "terms": " ".join([_run_term(run_id), *sorted(terms)])}


class FullText:
    """The excerpts of some layers of some videos."""

    def __init__(self, database: Database, layers: Collection[Layer], *videos: ColumnElement[bool]) -> None:
        self.database, self.layers, self.videos = database, layers, videos
        wanted = select(VideoRow.id).where(VideoRow.content_id == RunRow.content_id, VideoRow.inspected, *videos)
        self.conditions = (col(RunRow.layer).in_(layers), wanted.exists())

    def within(self, run_ids: Collection[int]) -> "FullText":
        """Only the videos that have these runs."""
        pictures = aliased(RunRow)
        contents = select(pictures.content_id).where(col(pictures.id).in_(run_ids))
        return FullText(self.database, self.layers, *self.videos, col(VideoRow.content_id).in_(contents))

    def is_off(self) -> bool:
        """These layers are not being indexed, and never were for these videos."""
        with self.database.read() as session:
            is_on = any(layer in installation(session).word_models for layer in self.layers)
            return not is_on and not session.exec(select(RunRow.id).where(*self.conditions).limit(1)).first()

    def find(self, probes: Sequence[Probe], limit: int) -> list[dict[int, int]]:
        """For each probe, up to `limit` excerpts' ids, each with its run's."""
        with self.database.read() as session:
            has_words = select(ExcerptRow.id).where(ExcerptRow.run_id == RunRow.id).exists()
            runs = session.exec(select(RunRow.id).where(*self.conditions, has_words).limit(FEW_RUNS + 1)).all()
            if not runs:
                return [{} for _ in probes]
            if len(runs) <= FEW_RUNS:  # or a search of one video would pass over every match in all the others
                probes = [[*probe, list(map(_run_term, runs))] for probe in probes]
            dialect = DIALECTS[session.get_bind().dialect.name]
            # Terms are in lower case and have no ASCII punctuation, so none is an operator in either syntax.
            asked = [dialect.both.join(f"({dialect.either.join(terms)})" for terms in probe) for probe in probes]
            hits = dialect.matching.where(*self.conditions).limit(limit).subquery()
            probes_table = dialect.probes.table_valued("value", name="probe")
            query = select(probes_table.c.value, select(func.aggregate_strings(hits.c.ids, " ")).scalar_subquery())
            rows = session.connection().execute(query, {"asked": json.dumps(asked)})  # in one round trip
            found = {probe: map(int, (ids or "").split()) for probe, ids in rows}
        by_probe = {probe: dict(zip(ids, ids, strict=True)) for probe, ids in found.items()}
        return [by_probe[each] for each in asked]

    def read(self, ids: Collection[int], model_name: str) -> list[Excerpt]:
        pictures = aliased(RunRow)
        query = (
            select(pictures.id, ContentRow.duration, RunRow.layer, ExcerptRow.passages)
            .select_from(ExcerptRow)
            .join(RunRow, col(RunRow.id) == ExcerptRow.run_id)
            .join(ContentRow, col(ContentRow.id) == RunRow.content_id)
            .join(pictures, col(pictures.content_id) == ContentRow.id)
            .where(col(ExcerptRow.id).in_(ids), pictures.model == model_name, col(pictures.status).in_(SEARCHABLE))
            .where(*self.conditions)  # since it was found, an id may have gone to another library's excerpt
            .order_by(col(ExcerptRow.id))
        )
        with self.database.read() as session:
            rows = session.exec(query).all()
        return [
            Excerpt(run_id, duration, Layer(layer), [stored_passage(*each) for each in held])
            for run_id, duration, layer, held in rows
        ]


def _run_term(run_id: int) -> str:
    return f"§{run_id}"
