"""Logs and metrics, for the operator. Nothing here is sent anywhere."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from prometheus_client import Histogram

# Set while a request is answered, and again while each job that it caused is run.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
job_id: ContextVar[int | None] = ContextVar("job_id", default=None)

PACKAGES = ("grab_cli", "grab_embed", "grab_gateway", "grab_ingest", "grab_search", "grab_shared", "grab_temporal")
CALLS = Histogram("grab_call_duration_seconds", "Time of a call to another service.", ["target", "outcome"])

# A line for each request and job. It is for a log collector, and would flood a terminal.
events = logging.getLogger("grab.events")


def configure_logs(handler: logging.Handler) -> None:
    """GRAB's own from INFO up, and libraries' from WARNING up."""
    handler.addFilter(_is_not_from_stopping)
    logging.basicConfig(handlers=[handler], format="%(message)s")
    logging.captureWarnings(True)
    for package in PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def _is_not_from_stopping(record: logging.LogRecord) -> bool:
    """A signal can land inside SQLAlchemy, which then logs that the connection it has just dropped is closed."""
    error = record.exc_info[1] if record.exc_info and record.name.startswith("sqlalchemy") else None
    while isinstance(error, Exception):
        error = error.__context__
    return error is None


def log_as_json() -> None:
    from pythonjsonlogger.json import JsonFormatter

    def add_context(record: logging.LogRecord) -> bool:
        record.request_id, record.job_id = request_id.get(), job_id.get()
        return True

    names = {"levelname": "level", "name": "logger"}
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=names, timestamp="time"))
    handler.addFilter(add_context)
    configure_logs(handler)
    events.setLevel(logging.INFO)


class CallTimer:
    def __init__(self, target: str) -> None:
        # Both series exist from the start, so that the first error shows as a rise.
        self.ok, self.error = CALLS.labels(target, "ok"), CALLS.labels(target, "error")

    @contextmanager
    def time(self) -> Iterator[None]:
        began, outcome = time.perf_counter(), self.error
        try:
            yield
            outcome = self.ok
        finally:
            outcome.observe(time.perf_counter() - began)
