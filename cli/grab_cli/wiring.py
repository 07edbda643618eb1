"""Builds each part from the settings: in this process, unless they name a server for it."""

import os
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from threading import Condition
from typing import TYPE_CHECKING

from cachetools import cached

from grab_shared.errors import GrabError
from grab_shared.models import MODELS, Model
from grab_shared.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from grab_gateway.backend import Backend
    from grab_ingest.worker import Worker
    from grab_search.follower import Follower
    from grab_shared.catalog import Catalog
    from grab_shared.database import Database
    from grab_shared.files import FileStore
    from grab_shared.intake import Intake
    from grab_shared.ports import Encoder, Encoders, Search, Temporal
    from grab_shared.switchover import Switchover
    from grab_shared.timeline import Timelines

MOST_DECODERS = 4  # each takes some hundreds of MB


class Wiring:
    """A part is imported when it is first used: each service's image has only the packages that it needs."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def database(self) -> "Database":
        from grab_shared.database import Database

        if self.settings.database_url:
            return Database.postgres(self.settings.database_url.get_secret_value())
        self.settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Database.sqlite(self.settings.database_file)

    @cached_property
    def files(self) -> "FileStore":
        settings = self.settings
        if settings.s3_url:
            from grab_shared.files.bucket import BucketStore

            keys = settings.require("s3_access_key"), settings.require("s3_secret_key")
            return BucketStore(str(settings.s3_url), settings.s3_bucket, settings.s3_region, *keys)
        if settings.database_url:
            raise GrabError("GRAB_DATABASE_URL is set, so GRAB_S3_URL must be too: all who share one share the other.")
        from grab_shared.files.folder import FolderStore

        return FolderStore(settings.data / "files")

    @cached_property
    def catalog(self) -> "Catalog":
        from grab_shared.catalog import Catalog
        from grab_shared.originals import Originals

        return Catalog(self.database, Originals(self.files, self.settings))

    @cached_property
    def intake(self) -> "Intake":
        from grab_shared.intake import Intake

        return Intake(self.database, self.files)

    @cached_property
    def switchover(self) -> "Switchover":
        from grab_shared.switchover import Switchover

        return Switchover(self.database, self.files)

    @cached_property
    def encoders(self) -> "Encoders":
        settings = self.settings

        @cached({}, condition=Condition())  # threads that ask at once share one
        def encoder(model: Model) -> "Encoder":
            if settings.triton_address:
                from grab_shared.triton import TritonEncoder

                return TritonEncoder(settings.triton_address, settings.require("internal_key"), model)
            from grab_embed.encoders import load_encoder

            return load_encoder(model, settings)

        return encoder

    @cached_property
    def timelines(self) -> "Timelines":
        from grab_shared.timeline import Timelines

        return Timelines(self.files)

    @cached_property
    def temporal(self) -> "Temporal":
        if self.settings.temporal_url:
            from grab_search.remote_temporal import RemoteTemporal

            return RemoteTemporal(str(self.settings.temporal_url), self.settings.require("internal_key"))
        from grab_temporal.service import TemporalService

        return TemporalService(self.timelines, self.settings)

    @cached_property
    def follower(self) -> "Follower":
        from grab_search.follower import Follower

        return Follower(self.catalog)

    @cached_property
    def search(self) -> "Search":
        if self.settings.search_url:
            from grab_gateway.remote_search import RemoteSearch

            return RemoteSearch(str(self.settings.search_url), self.settings.require("internal_key"))
        from grab_search.service import SearchService

        return SearchService(self.catalog, self.follower, self.encoders, self.timelines, self.temporal, self.settings)

    @cached_property
    def transnet_weights(self) -> Path | None:
        from grab_ingest.weights import find_transnet_weights

        return find_transnet_weights(self.settings.transnet_weights)

    def adopt_encoder(self) -> None:
        """Begin a change to GRAB_ENCODER, if it is set and is not the library's already."""
        if self.settings.encoder and self.settings.encoder != self.switchover.status().wanted:
            self.encoders(MODELS[self.settings.encoder])  # one that can't be loaded changes nothing
            self.switchover.want(self.settings.encoder)

    def claim_store(self, by_force: bool = False) -> None:
        """Before anything is written to it."""
        from grab_shared.ownership import claim_store

        claim_store(self.database, self.files, by_force)

    def adopt_layers(self) -> None:
        from grab_ingest.layers import want_layers

        want_layers(self.database, self.settings)

    def worker(self, decoders: int, decoder_threads: int, readers: int) -> "Worker":
        from grab_ingest.speech.shelf import Shelf
        from grab_ingest.worker import Worker
        from grab_ingest.workshop import Workshop
        from grab_shared.jobs import Jobs
        from grab_shared.media.sandbox import Sandbox

        shop = Workshop(
            settings=self.settings,
            database=self.database,
            files=self.files,
            originals=self.catalog.originals,
            jobs=Jobs(self.database),
            transnet_weights=self.transnet_weights,
            encoders=self.encoders,
            sandbox=Sandbox(decoders),
            decoder_threads=decoder_threads,
            word_sandbox=Sandbox(readers, gentle=True),
            word_threads=max(decoders * decoder_threads // readers, 1),
            whispers=Shelf(self.settings),
        )
        return Worker(shop, readers)

    def local_workers(self, scan_sources: bool = False) -> AbstractContextManager[None]:
        """Workers sized for this machine."""
        for name in self.catalog.state().models:  # downloads happen here, in the user's sight
            self.encoders(MODELS[name])
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        decoders = min(max(cores // 2, 2), MOST_DECODERS)
        worker = self.worker(decoders, decoder_threads=min(max(cores // decoders, 1), 8), readers=decoders)
        # While half of the threads wait for vectors, the other half keep the decoders busy.
        return worker.running(*[worker.poll] * (2 * decoders), *[worker.scan_sources] * scan_sources)

    def backend(self, admin_key: str) -> "Backend":
        from grab_gateway.backend import Backend

        return Backend(self.settings, self.catalog, self.search, admin_key)

    def gateway(self, backend: "Backend", public_metrics: bool) -> "FastAPI":
        from prometheus_client import REGISTRY

        from grab_gateway.app import create_app
        from grab_gateway.backlog import BacklogMetrics
        from grab_shared.jobs import Jobs

        REGISTRY.register(BacklogMetrics(Jobs(self.database), self.switchover))
        return create_app(backend, public_metrics)
