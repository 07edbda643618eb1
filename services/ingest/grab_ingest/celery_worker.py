"""Runs a worker under Celery.

A message says only that there is work. The worker that gets it asks the jobs table which job is next, so
the order is decided at the last moment, and not by a queue that a day's backlog has filled. And a message
that is lost, or sent twice, does no harm.
"""

import signal
import ssl

from celery import Celery
from celery.worker import state
from kombu.exceptions import OperationalError
from prometheus_client import Gauge
from redis import Redis, RedisError

from grab_ingest.worker import Worker
from grab_shared.errors import UnavailableError

QUEUE = "grab"
MOST_MESSAGES = 64  # one wakes an idle thread, which then works until no job is free
DISPATCH_SECONDS = 0.25
TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 2}
BROKER_UP = Gauge("grab_broker_up", "Whether Redis answers.")


def run_celery(worker: Worker, redis_url: str, concurrency: int) -> None:
    """Until SIGTERM, and then until the jobs in hand are done."""
    app = Celery("grab", broker=redis_url)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={**TIMEOUTS, "socket_keepalive": True},
        # Without this, Celery doesn't check the server's certificate.
        broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED} if redis_url.startswith("rediss:") else False,
    )
    redis = Redis.from_url(redis_url, **TIMEOUTS)

    def work() -> None:
        worker.work()

    task = app.task(name="grab.work")(work)

    def dispatch() -> float:
        """Keep a message in Redis for each free job. That covers new jobs, expired leases and a wiped Redis."""
        free = worker.shop.jobs.waiting(at_most=MOST_MESSAGES)[0]
        free += worker.shop.jobs.waiting(for_words=True, at_most=1)[0]  # the thread that it wakes may have to pass
        try:
            for _ in range(free - redis.llen(QUEUE)):
                task.delay()
        except (RedisError, OperationalError) as error:
            BROKER_UP.set(0)
            raise UnavailableError.of("Redis broker") from error
        BROKER_UP.set(1)
        return DISPATCH_SECONDS

    def drain(*_: object) -> None:
        worker.draining = True
        state.should_stop = 0  # Celery's request for a warm shutdown, with that exit status

    signal.signal(signal.SIGTERM, drain)
    with worker.running(dispatch, worker.scan_sources):
        # The worker without Celery's command line, which would take over the logs and the signals.
        # Threads, because gRPC doesn't survive a fork. The decoders are processes already.
        app.WorkController(
            pool_cls="threads",
            concurrency=concurrency,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
