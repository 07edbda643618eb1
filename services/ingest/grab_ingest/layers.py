"""Keeps each video's speech and on-screen text in step with the layers that are on."""

from sqlmodel import Session, col, delete, or_, select

from grab_ingest.screen.reading import MODEL as TEXT_MODEL
from grab_ingest.speech.models import DEFAULT_MODEL as SPEECH_MODEL
from grab_ingest.stretches import hurry, plan_stretches, stretch
from grab_ingest.workshop import Workshop
from grab_shared.database import Database
from grab_shared.jobs import BACKGROUND
from grab_shared.settings import Settings
from grab_shared.status import SUBTITLES
from grab_shared.tables import ContentRow, JobKind, RunRow, VideoRow, installation
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import SEARCHABLE, WORD_LAYERS, Layer, Status

BATCH = 100


def want_layers(database: Database, settings: Settings) -> None:
    """What is published stays searchable when its layer is turned off."""
    with database.write() as session:
        wanted = installation(session)
        wanted.layers = list(settings.layers)
        wanted.speech_model = settings.speech_model or wanted.speech_model or SPEECH_MODEL
        wanted.text_model = TEXT_MODEL
        unwanted = col(RunRow.model).not_in(wanted.word_models.values()) & col(RunRow.status).not_in(SEARCHABLE)
        session.exec(delete(RunRow).where(col(RunRow.layer).in_(WORD_LAYERS), unwanted))
    forget_passing_failures(database)


def forget_passing_failures(database: Database) -> None:
    """So that the layers which failed for a reason outside their file are filled in again."""
    failed = (col(RunRow.layer).in_(WORD_LAYERS), col(RunRow.status) == Status.FAILED, col(RunRow.retryable))
    with database.write() as session:
        session.exec(delete(RunRow).where(*failed))


def plan_words(shop: Workshop, session: Session, content: ContentRow, priority: int) -> None:
    """Once its pictures are searchable, begin each layer that is lacking, has had a fault or is out of date."""
    runs = session.exec(select(RunRow).where(RunRow.content_id == content.id)).all()
    if not any(run.layer == Layer.VISUAL and run.status in SEARCHABLE for run in runs):
        return
    beside = select(SUBTITLES).select_from(ContentRow).where(ContentRow.id == content.id)
    for layer, model in installation(session).word_models.items():
        subtitles, current = session.exec(beside).one() if layer == Layer.SPEECH else None, None
        for run in (run for run in runs if run.layer == layer):
            if (run.model, run.subtitles) == (model, subtitles) and run.status not in (Status.FAILED, Status.PARTIAL):
                hurry(session, current := run, priority)
            elif run.status not in SEARCHABLE:
                session.delete(run)
        if current is None:
            session.add(run := RunRow(content_id=content.id, layer=layer, model=model, subtitles=subtitles))
            session.flush()
            if layer == Layer.SPEECH:
                session.add(stretch(JobKind.SUBTITLES, content, run, 0, None, priority))
            else:
                plan_stretches(session, JobKind.READ, content, run, priority, shop.settings.stretch_seconds)


def fill_in(shop: Workshop) -> bool:
    """Plan a batch of the videos that were indexed or changed while a layer was off. True if there were any."""
    runs = select(RunRow.id).where(RunRow.content_id == ContentRow.id)
    searchable = runs.where(RunRow.layer == Layer.VISUAL, col(RunRow.status).in_(SEARCHABLE)).exists()
    at_hand = select(VideoRow.id).where(
        VideoRow.content_id == ContentRow.id, VideoRow.inspected, LIVE, ~col(VideoRow.missing)
    )
    with shop.database.read() as session:
        if not (models := installation(session).word_models.values()):
            return False
        current = (col(RunRow.layer) == Layer.TEXT) | col(RunRow.subtitles).is_not_distinct_from(SUBTITLES)
        lacking = or_(*(~runs.where(RunRow.model == model, current).exists() for model in models))
        ids = session.exec(select(ContentRow.id).where(searchable, at_hand.exists(), lacking).limit(BATCH)).all()
    if ids:
        with shop.database.write() as session:
            for content in session.exec(select(ContentRow).where(col(ContentRow.id).in_(ids))).all():
                plan_words(shop, session, content, BACKGROUND)
    return bool(ids)
