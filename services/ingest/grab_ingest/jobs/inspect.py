"""Finds which content a video's file holds, and plans a run over it unless there is one."""

from dataclasses import asdict
from functools import partial

from sqlmodel import Session, col, select

from grab_ingest.layers import plan_words
from grab_ingest.stretches import hurry, plan_stretches
from grab_ingest.workshop import Workshop
from grab_shared.changes import note_change
from grab_shared.files import run_folder
from grab_shared.intake import flag_missing
from grab_shared.jobs import BACKGROUND
from grab_shared.media.probe import digest, probe
from grab_shared.originals import is_gone
from grab_shared.sources.moves import adopt_moments, keep_deleted, reunite
from grab_shared.status import runs_by
from grab_shared.tables import ContentRow, JobKind, JobRow, RunRow, VideoRow, installation
from grab_shared.trash import drop_unused_content
from grab_shared.vocabulary import SEARCHABLE, UNFINISHED, Layer, ShotDetector, Status

MOST_NAMESAKES = 20  # looked for on disk, so that a thousand copies don't cost a million looks
SLOWEST_READ = 2e6  # bytes a second, below which a file is taken to have hung


def inspect(shop: Workshop, job: JobRow) -> None:
    with shop.database.read() as session:
        video = session.get_one(VideoRow, job.video_id)
        known = session.get(ContentRow, video.content_id) if video.inspected and video.content_id else None
    if known:
        sha256, media = known.sha256, known.media
    else:
        source = shop.originals.open(video)
        timeout = shop.settings.decode_timeout + video.size / SLOWEST_READ
        media = shop.sandbox.call(partial(probe, source), timeout)
        sha256 = shop.sandbox.call(partial(digest, source), timeout)
        shop.originals.open(video)  # refuses a file that was written to meanwhile

    with shop.jobs.finish(job) as session:
        same_bytes = select(ContentRow).where(ContentRow.library_id == video.library_id, ContentRow.sha256 == sha256)
        content = session.exec(same_bytes).first()
        if content is None:
            session.add(content := ContentRow(library_id=video.library_id, sha256=sha256, **asdict(media)))
            session.flush()
        unused = settle(session, video.id, content)
        serving, *wanted = installation(session).models
        unused += _plan_run(shop, session, content, serving, job.priority)
        for model in wanted:
            unused += _plan_run(shop, session, content, model, BACKGROUND)
        plan_words(shop, session, content, job.priority)
        unused += _follow_a_move(session, video.id, first_sight=not known)
    for folder in unused:
        shop.files.delete(folder)


def _follow_a_move(session: Session, video_id: str, first_sight: bool) -> list[str]:
    """This may be another video's file, in a new place. Either way, the change is made known."""
    video, unused = session.get_one(VideoRow, video_id), []
    if first_sight:
        same_bytes = (VideoRow.library_id == video.library_id, VideoRow.sha256 == video.sha256, ~col(VideoRow.missing))
        namesakes = session.exec(select(VideoRow).where(*same_bytes).limit(MOST_NAMESAKES)).all()
        if gone := [namesake.id for namesake in namesakes if is_gone(namesake)]:
            flag_missing(session, video.library_id, gone)
        if video.newcomer:
            unused += reunite(session, video.library_id, video.sha256)
        if video.newcomer and not video.deleted_at:
            unused += keep_deleted(session, video)
        if not video.deleted_at:
            adopt_moments(session, video)
    note_change(session, video.library_id, VideoRow.id == video.id)
    return unused


def settle(session: Session, video_id: str, content: ContentRow | None, error: str | None = None) -> list[str]:
    """Record what a video's file turned out to be. Returns the folders that nothing needs any more."""
    video = session.get_one(VideoRow, video_id)
    video.inspected, video.error = True, error
    video.content_id, video.sha256 = (content.id, content.sha256) if content else (None, None)
    # Files that have swapped names are about to claim each other's content.
    if session.exec(select(JobRow.id).where(JobRow.kind == JobKind.INSPECT).limit(1)).first():
        return []
    return drop_unused_content(session)


def _plan_run(shop: Workshop, session: Session, content: ContentRow, model: str, priority: int) -> list[str]:
    runs = session.exec(select(RunRow).where(RunRow.content_id == content.id, *runs_by(model))).all()
    for run in runs:
        if run.status in UNFINISHED:
            hurry(session, run, priority)
            return []
    good_enough = (ShotDetector.TRANSNET, shop.shot_detector)
    if any(run.status in SEARCHABLE and run.shot_detector in good_enough for run in runs):
        return []

    failed = [run for run in runs if run.status == Status.FAILED]
    for run in failed:
        session.delete(run)
    session.add(run := RunRow(content_id=content.id, layer=Layer.VISUAL, model=model))
    session.flush()
    plan_stretches(session, JobKind.SCAN, content, run, priority, shop.settings.stretch_seconds)
    return [run_folder(run.id) for run in failed]
