"""Joins a run's parts into shots, keyframes and a timeline, and makes them searchable together."""

from itertools import pairwise
from tempfile import TemporaryFile

import numpy as np
from sqlmodel import col, delete, insert

from grab_ingest.keyframes import select_keyframes
from grab_ingest.layers import plan_words
from grab_ingest.parts import Part, Parts
from grab_ingest.stretches import stretch
from grab_ingest.workshop import Workshop
from grab_shared.changes import note_change
from grab_shared.errors import UnreadableVideoError
from grab_shared.files import run_folder, thumbnails_key
from grab_shared.media.probe import LONGEST_HOLD_SECONDS
from grab_shared.tables import ContentRow, JobKind, JobRow, KeyframeRow, RunRow, ShotRow, VideoRow
from grab_shared.timeline import Timeline
from grab_shared.vectors import Times
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import MediaInfo, ShotDetector, Status, clock_time

SHORTFALL_SECONDS = 1  # a header may overstate its video by this much, and nothing be missing
HOLE_SECONDS = 3  # samples are never this far apart, unless frames are


def publish(shop: Workshop, job: JobRow) -> None:
    assert job.run_id
    parts = Parts(shop.files, job.run_id)
    if gaps := parts.gaps():  # the database is from a backup that is older than the files
        with shop.jobs.finish(job) as session:
            run = session.get_one(RunRow, job.run_id)
            content = session.get_one(ContentRow, run.content_id)
            session.add_all(stretch(JobKind.SCAN, content, run, start, end, job.priority) for start, end in gaps)
        return
    whole = parts.joined()
    if whole is None:
        raise UnreadableVideoError("None of its pictures can be decoded.")
    with shop.database.read() as session:
        media = session.get_one(ContentRow, session.get_one(RunRow, job.run_id).content_id).media
    timeline = _timeline(whole, _end(whole, media), shop.settings.phash_similarity)
    timeline.save(shop.files, job.run_id)

    keyframes = []
    chosen = set(timeline.keyframes.tolist())
    with TemporaryFile() as file:
        for index, (time, jpeg) in enumerate(zip(timeline.times.tolist(), parts.thumbnails(), strict=True)):
            if index in chosen:
                keyframes.append({"time": time, "thumbnail_offset": file.tell(), "thumbnail_length": file.write(jpeg)})
        shop.files.write(thumbnails_key(job.run_id), file)
    shots = [{"start": start, "end": end} for start, end in pairwise(timeline.shot_edges.tolist())]

    with shop.jobs.finish(job) as session:
        run = session.get_one(RunRow, job.run_id)
        content = session.get_one(ContentRow, run.content_id)
        session.exec(insert(ShotRow).values(run_id=run.id), params=shots)
        session.exec(insert(KeyframeRow).values(run_id=run.id), params=keyframes)
        content.duration = shots[-1]["end"]
        run.error = _damage(content, whole)
        run.status = Status.PARTIAL if run.error else Status.READY
        stand_in = ShotDetector.SCENEDETECT in whole.detectors.tolist()
        run.shot_detector = ShotDetector.SCENEDETECT if stand_in else ShotDetector.TRANSNET
        older = delete(RunRow).where(
            col(RunRow.content_id) == content.id,
            col(RunRow.layer) == run.layer,
            col(RunRow.model) == run.model,
            col(RunRow.id) != run.id,
        )
        replaced = session.scalars(older.returning(col(RunRow.id))).all()
        plan_words(shop, session, content, job.priority)
        note_change(session, content.library_id, (col(VideoRow.content_id) == content.id) & LIVE)
    parts.delete()
    for run_id in replaced:
        shop.files.delete(run_folder(run_id))


def _end(whole: Part, media: MediaInfo) -> float:
    """Where the pictures that decode end, unless probing found that the last of them stays a little longer."""
    decoded = float(whole.block_ends[-1])
    held = media.seekable and not whole.after_damage[-1] and 0.001 < media.duration - decoded < LONGEST_HOLD_SECONDS
    return round(media.duration, 6) if held else decoded


def _timeline(whole: Part, end: float, phash_similarity: float) -> Timeline:
    edges = shot_edges(whole.cuts, whole.times, end)
    keyframes = select_keyframes(whole.times, whole.vectors, whole.fingerprints, edges, phash_similarity)
    return Timeline(whole.times, whole.ends, whole.vectors, edges, keyframes)


def shot_edges(cuts: Times, sample_times: Times, duration: float) -> Times:
    """Shots that tile the video. One too brief to have a sample becomes part of the shot after it."""
    samples_before, first_cut = np.unique(np.searchsorted(sample_times, cuts), return_index=True)
    between_samples = (samples_before > 0) & (samples_before < len(sample_times))
    return np.concatenate([[0], cuts[first_cut[between_samples]], [duration]])


def _damage(content: ContentRow, whole: Part) -> str | None:
    before = np.concatenate([[0], whole.ends[:-1]])
    damaged = whole.after_damage[
        np.searchsorted(whole.block_ends, whole.times, "right").clip(max=len(whole.block_ends) - 1)
    ]
    # Without damage, a gap is a picture that stays on screen.
    holes = np.flatnonzero((whole.times - before > HOLE_SECONDS) & damaged)
    short = content.declared_duration - content.duration > SHORTFALL_SECONDS
    if short and not content.seekable and whole.after_damage.any():  # its clock has closed the gap
        fault = f"Pictures are lost in the ten seconds before {clock_time(whole.block_ends[whole.after_damage][0])}"
    elif short:
        fault = f"Its pictures end at {clock_time(content.duration)} of {clock_time(content.declared_duration)}"
    elif len(holes):
        fault = f"Nothing decodes from about {clock_time(before[holes[0]])} to {clock_time(whole.times[holes[0]])}"
    else:
        return None
    return f"{fault}: the file is damaged or half copied. Add it again when it is whole."
