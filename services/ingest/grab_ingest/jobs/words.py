"""The jobs of speech and on-screen text. Each stretch stores its passages, which are searchable once published."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

from sqlmodel import Session, col, delete, insert, select

from grab_ingest.jobs.inspect import SLOWEST_READ
from grab_ingest.screen.joining import join
from grab_ingest.screen.reading import read_screen
from grab_ingest.speech.transcribe import SpeechOptions, transcribe
from grab_ingest.stretches import follow_the_last, plan_stretches
from grab_ingest.workshop import Workshop
from grab_shared.changes import note_change
from grab_shared.errors import ConflictError, InvalidRequestError
from grab_shared.fulltext import excerpt_rows
from grab_shared.media.subtitles import read_subtitles
from grab_shared.media.tracks import read_tracks
from grab_shared.tables import ContentRow, ExcerptRow, JobKind, JobRow, PassageRow, RunRow, VideoRow
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import Layer, Passage, Status

LONGEST_CUE_SECONDS = 60  # nobody says one line for longer, so its end is wrong


def take_subtitles(shop: Workshop, job: JobRow) -> None:
    """Those beside the file, or else those in it. Without any, its sound is transcribed."""
    run, content = shop.begin(job)
    video = shop.readable_video(content.id)
    source, timeout = shop.originals.open(video), shop.settings.decode_timeout + video.size / SLOWEST_READ
    passages: list[Passage] = []
    fault = None
    in_the_file = partial(shop.word_sandbox.call, partial(read_subtitles, source, content.media), timeout)
    for read in (partial(_beside, shop, run), in_the_file):
        try:
            passages = passages or _fitted(read(), content)
        except (ConflictError, InvalidRequestError) as error:
            fault = fault or str(error)
    tracks = partial(read_tracks, source, content.media)
    to_transcribe = not passages and shop.word_sandbox.call(tracks, timeout).channels
    with shop.jobs.finish(job) as session:
        session.get_one(RunRow, run.id).error = fault
        _store(session, run, passages)
        if to_transcribe:
            plan_stretches(session, JobKind.READ, content, run, job.priority, shop.settings.stretch_seconds)
        follow_the_last(session, job, JobKind.PUBLISH_WORDS)


def read_stretch(shop: Workshop, job: JobRow) -> None:
    run, content = shop.begin(job)
    video = shop.readable_video(content.id)
    task = partial(_reader(shop, run), shop.originals.open(video), content.media, job.start, job.end or math.inf)
    passages: list[Passage] = []
    with closing(shop.word_sandbox.stream(task, shop.settings.decode_timeout)) as read:
        for reached, more in read:
            passages += more
            job.seconds_left = max((job.end or content.duration) - reached, 0)
            shop.jobs.check_held(job)
    shop.originals.open(video)  # refuses a file that was written to meanwhile
    with shop.jobs.finish(job) as session:
        _store(session, run, _inside(passages, content))
        follow_the_last(session, job, JobKind.PUBLISH_WORDS)


def publish_words(shop: Workshop, job: JobRow) -> None:
    run, content = shop.begin(job)
    with shop.database.read() as session:
        rows = session.exec(select(PassageRow).where(PassageRow.run_id == run.id).order_by(col(PassageRow.id)))
        passages = [row.passage for row in rows]
    passages = join(passages) if run.layer == Layer.TEXT else sorted(passages, key=lambda passage: passage.start)
    excerpts = list(excerpt_rows(run.id, passages))
    with shop.jobs.finish(job) as session:
        session.exec(delete(PassageRow).where(col(PassageRow.run_id) == run.id))
        _store(session, run, passages)  # again, so that their ids are in order
        if excerpts:
            session.exec(insert(ExcerptRow), params=excerpts)
        session.get_one(RunRow, run.id).status = Status.PARTIAL if run.error else Status.READY
        its_layer = (col(RunRow.content_id) == content.id, col(RunRow.layer) == run.layer)
        session.exec(delete(RunRow).where(*its_layer, col(RunRow.id) != run.id))
        note_change(session, content.library_id, (col(VideoRow.content_id) == content.id) & LIVE)


def _reader(shop: Workshop, run: RunRow) -> Callable[..., Iterator[tuple[float, list[Passage]]]]:
    if run.layer == Layer.TEXT:
        return partial(read_screen, threads=shop.word_threads)
    settings = shop.settings
    model = shop.whispers.get(run.model, stopping=lambda: shop.sandbox.closed)
    return partial(
        transcribe, options=SpeechOptions(model, settings.speech_language, shop.word_threads, settings.device)
    )


def _beside(shop: Workshop, run: RunRow) -> list[Passage]:
    """From the subtitle file that the run was planned for."""
    holders = select(VideoRow).where(VideoRow.content_id == run.content_id, VideoRow.subtitles == run.subtitles, LIVE)
    with shop.database.read() as session:
        video = session.exec(holders).first() if run.subtitles else None
    return shop.originals.subtitles(video) if video else []


def _fitted(cues: list[Passage], content: ContentRow) -> list[Passage]:
    kept = _inside((cue._replace(end=min(cue.end, cue.start + LONGEST_CUE_SECONDS)) for cue in cues), content)
    if cues and not kept:
        raise InvalidRequestError("Its subtitles all lie outside it. Their times must count from its first picture.")
    return kept


def _inside(passages: Iterable[Passage], content: ContentRow) -> list[Passage]:
    clipped = (each._replace(start=max(each.start, 0), end=min(each.end, content.duration)) for each in passages)
    return [each for each in clipped if each.start < each.end]


def _store(session: Session, run: RunRow, passages: list[Passage]) -> None:
    if passages:
        session.exec(insert(PassageRow).values(run_id=run.id), params=[passage._asdict() for passage in passages])
