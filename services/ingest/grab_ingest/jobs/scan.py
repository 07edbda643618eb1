"""Decodes and embeds one stretch of a run. The last to finish queues the run's publishing."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial

import numpy as np
from prometheus_client import Counter
from sqlmodel import col, select

from grab_ingest.parts import Part, Parts
from grab_ingest.scan import Block, ScanOptions, scan
from grab_ingest.workshop import Workshop
from grab_shared.errors import ConflictError
from grab_shared.models import MODELS
from grab_shared.originals import CHANGED
from grab_shared.ports import Encoder
from grab_shared.tables import ContentRow, JobKind, JobRow, RunRow, VideoRow
from grab_shared.vectors import Floats
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import Status

BLOCKS_PER_PART = 30
# A clip with fewer pictures than this frees its decoder for the next file before it waits for vectors.
PICTURES_PER_CALL = 16

SECONDS_INDEXED = Counter("grab_video_seconds_indexed", "Seconds of video that have been decoded and embedded.")


def scanning(content: ContentRow, run: RunRow, start: float, end: float | None, priority: int) -> JobRow:
    job = JobRow(kind=JobKind.SCAN, library_id=content.library_id, run_id=run.id, priority=priority)
    job.start, job.end, job.seconds_left = start, end, (end or content.duration) - start
    return job


def scan_stretch(shop: Workshop, job: JobRow) -> None:
    with shop.database.write() as session:
        run = session.get_one(RunRow, job.run_id)
        if run.status == Status.QUEUED:
            run.status = Status.INDEXING
        run.attempts = max(run.attempts, job.attempts)
        content = session.get_one(ContentRow, run.content_id)
        names = select(VideoRow).where(VideoRow.content_id == content.id, col(VideoRow.inspected), LIVE)
        videos = session.exec(names).all()

    video = _readable(shop, videos)
    model = MODELS[run.model]
    options = ScanOptions(
        model,
        shop.transnet_weights,
        shop.settings.cut_threshold,
        shop.decoder_threads,
    )
    task = partial(scan, shop.originals.open(video), content.media, job.start, job.end or math.inf, options)
    parts = Parts(shop.files, run.id)
    blocks: list[Block] = []
    vectors: list[Floats] = []

    def save() -> None:
        if vectors:
            thumbnails = (sample.thumbnail for block in blocks for sample in block.samples)
            parts.save(Part.of(blocks, vectors, shop.shot_detector), thumbnails)
        blocks.clear()
        vectors.clear()

    with closing(shop.sandbox.stream(task, shop.settings.decode_timeout)) as decoded:
        for block, its_vectors in _embedded(decoded, shop.encoders(model)):
            blocks.append(block._replace(samples=[sample._replace(picture=None) for sample in block.samples]))
            vectors += its_vectors
            job.seconds_left = max((job.end or content.duration) - block.end, 0)
            if len(blocks) == BLOCKS_PER_PART:
                shop.jobs.check_held(job)
                save()
    save()
    shop.originals.open(video)  # refuses a file that was written to meanwhile
    parts.mark_done(job.start, job.end)

    with shop.jobs.finish(job) as session:
        if not session.exec(select(JobRow.id).where(JobRow.run_id == run.id)).first():
            session.add(JobRow(kind=JobKind.PUBLISH, library_id=job.library_id, run_id=run.id, priority=job.priority))
    SECONDS_INDEXED.inc((job.end or content.duration) - job.start)


def _readable(shop: Workshop, videos: Iterable[VideoRow]) -> VideoRow:
    """Any video of a content will do, so long as its file is still as it was."""
    refusal = ConflictError(CHANGED)
    for video in videos:
        try:
            shop.originals.open(video)
        except ConflictError as error:
            refusal = error
        else:
            return video
    raise refusal


def _embedded(blocks: Iterator[Block], encoder: Encoder) -> Iterator[tuple[Block, list[Floats]]]:
    """Each block with its samples' vectors. A picture that has not changed repeats the one before."""
    vector = np.empty(0, np.float32)
    for batch in _batches(blocks):
        pictures = [sample.picture for block in batch for sample in block.samples if sample.picture is not None]
        fresh = iter(encoder.embed_pictures(np.stack(pictures)) if pictures else ())
        for block in batch:
            yield (
                block,
                [vector := vector if sample.picture is None else next(fresh) for sample in block.samples],
            )


def _batches(blocks: Iterator[Block]) -> Iterator[list[Block]]:
    batch: list[Block] = []
    for block in blocks:
        batch.append(block)
        if sum(len(block.samples) for block in batch) >= PICTURES_PER_CALL:
            yield batch
            batch = []
    yield batch
