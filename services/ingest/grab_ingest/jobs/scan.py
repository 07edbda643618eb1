"""Decodes and embeds one stretch of a run. The last to finish queues the run's publishing."""

import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np
from prometheus_client import Counter

from grab_ingest.parts import Part, Parts
from grab_ingest.scan import Block, ScanOptions, scan
from grab_ingest.stretches import follow_the_last
from grab_ingest.workshop import Workshop
from grab_shared.models import MODELS
from grab_shared.ports import Encoder
from grab_shared.tables import JobKind, JobRow
from grab_shared.vectors import Floats

BLOCKS_PER_PART = 30
# A clip with fewer pictures than this frees its decoder for the next file before it waits for vectors.
PICTURES_PER_CALL = 16

SECONDS_INDEXED = Counter("grab_video_seconds_indexed", "Seconds of video that have been decoded and embedded.")


def scan_stretch(shop: Workshop, job: JobRow) -> None:
    run, content = shop.begin(job)
    video = shop.readable_video(content.id)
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
        follow_the_last(session, job, JobKind.PUBLISH)
    SECONDS_INDEXED.inc((job.end or content.duration) - job.start)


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
