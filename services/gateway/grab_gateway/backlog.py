"""The backlog as metrics. They come from the gateway, because they matter most when no worker is up."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from grab_shared.errors import UnavailableError
from grab_shared.jobs import Jobs
from grab_shared.switchover import Switchover


class BacklogMetrics(Collector):
    def __init__(self, jobs: Jobs, switchover: Switchover) -> None:
        self.jobs, self.switchover = jobs, switchover

    def collect(self) -> Iterator[GaugeMetricFamily]:
        database_up = False
        try:
            depth, oldest_seconds = self.jobs.waiting()
            depth += self.jobs.waiting(for_words=True)[0]
            remaining = self.switchover.status().remaining
        except UnavailableError:
            pass
        else:
            database_up = True
            yield GaugeMetricFamily("grab_queue_depth", "Jobs that are waiting for a worker.", depth)
            yield GaugeMetricFamily("grab_queue_oldest_seconds", "The age of the oldest for pictures.", oldest_seconds)
            yield GaugeMetricFamily("grab_reembed_remaining", "Videos that the wanted encoder lacks.", remaining)
        yield GaugeMetricFamily("grab_database_up", "Whether the database answers.", database_up)
