"""The whole cluster as local processes: `make cluster`.

Each is started with the command and environment that the rendered chart gives its container. Only addresses
and paths are replaced, so the chart can't drift from the code.
"""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import yaml

from scripts.environments import ROOT, TRITON
from scripts.servers import Process, Servers, answers, find_program, loopback_address
from scripts.wheels import CACHE, transnet_weights

SERVICES = ("embed", "temporal", "search", "ingest", "gateway")
OWN_GRAB = Path(sys.executable).with_name("grab")


def bundled_models() -> Path:
    folder = CACHE / "models"
    if not any(folder.glob("whisper-*/model.safetensors")):  # the last to be written
        settings = os.environ | {"GRAB_TRANSNET_WEIGHTS": str(transnet_weights()), "GRAB_LAYERS": ""}
        subprocess.run([OWN_GRAB, "bundle", folder], env=settings, check=True)
    return folder


class Cluster(ExitStack):
    def __init__(
        self, servers: Servers, folder: Path, claims: Mapping[str, Path], programs: Mapping[str, Path] | None = None
    ) -> None:
        """`claims` are the folders behind volume claims, `models` among them. `programs` has each image's `grab`."""
        super().__init__()
        self.servers, self.folder, self.claims = servers, folder, claims
        self.programs = {"embed": TRITON / "bin/grab", **(programs or {})}
        self.secret = {
            "admin-key": secrets.token_hex(16),
            "internal-key": secrets.token_hex(16),
            "database-url": servers.database_url,
            "redis-url": servers.redis_url,
            "s3-access-key": servers.s3_access_key,
            "s3-secret-key": servers.s3_secret_key,
        }
        self.addresses: dict[str, str] = defaultdict(loopback_address)  # by process
        self.processes: dict[str, Process] = {}
        self.pods: dict[str, Any] = {}  # by the name of their container
        self.installed: dict[str, Any] = {}  # those of the last install whose hook passed
        self.hosts: dict[str, str] = {}  # the address of each Service

    def install(self, values: Mapping[str, Any] | None = None) -> None:
        """As `helm upgrade --install` does: run the hook, and replace each process whose Pod has changed."""
        self._render(values or {})
        hook = self._process("migrate", "migrate")
        subprocess.run(hook.command, check=True, **hook.options)
        changed = [name for name in SERVICES if self.pods[name]["spec"] != self.installed.get(name, {}).get("spec")]
        self.installed = self.pods
        for process in [self.start(name) for name in changed]:
            process.wait_until_ready()

    def start(self, service: str, name: str | None = None) -> Process:
        """A `name` makes it a further replica, which the Service doesn't send to."""
        name = name or service
        if name in self.processes:
            self.processes[name].stop()
        process = self.processes[name] = self._process(service, name).start()
        self.callback(process.stop)
        return process

    def address(self, name: str, port: str) -> str:
        """Of a process's port, by the name that the chart gives it."""
        ports = self.pods[name.partition("-")[0]]["spec"]["containers"][0]["ports"]
        return f"{self.addresses[name]}:{next(each['containerPort'] for each in ports if each['name'] == port)}"

    def _render(self, values: Mapping[str, Any]) -> None:
        local = {"s3": {"url": self.servers.s3_url}, "models": {"existingClaim": "models"}}
        helm = [str(find_program("helm")), "template", "grab", str(ROOT / "deploy/helm"), "--values", "-"]
        rendered = subprocess.check_output(helm, input=json.dumps({**local, **values}), text=True)
        resources = list(filter(None, yaml.safe_load_all(rendered)))
        templates = [each["spec"]["template"] for each in resources if each["kind"] in ("Deployment", "Job")]
        self.pods = {pod["spec"]["containers"][0]["name"]: pod for pod in templates}
        self.hosts = {
            service["metadata"]["name"]: self.addresses[name]
            for service in resources
            if service["kind"] == "Service"
            for name, pod in self.pods.items()
            if service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
        }

    def _process(self, service: str, name: str) -> Process:
        pod = self.pods[service]["spec"]
        (container,) = pod["containers"]
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        replacements = {"0.0.0.0": self.addresses[name], **self.hosts}
        for mount in container["volumeMounts"]:
            claim = volumes[mount["name"]].get("persistentVolumeClaim")
            path = self.claims[claim["claimName"]] if claim else self.folder / name / mount["name"]
            path.mkdir(parents=True, exist_ok=True)
            replacements[mount["mountPath"]] = str(path)
        # Where a word begins, or follows a list's comma or the :// of a URL.
        place = re.compile(f"(?:^|(?<=,)|(?<=://))({'|'.join(map(re.escape, replacements))})(?=$|[,:/])")

        def local(text: str) -> str:
            return place.sub(lambda found: replacements[found[1]], text)

        environment = {"PATH": os.environ["PATH"], "HOME": local("/tmp"), "TMPDIR": local("/tmp")}  # the image's
        for entry in container["env"]:
            secret = entry.get("valueFrom", {}).get("secretKeyRef")
            environment[entry["name"]] = self.secret[secret["key"]] if secret else local(entry["value"])
        program, *arguments = container["command"]
        command = [self.programs.get(service, OWN_GRAB).with_name(program), *map(local, arguments)]

        def is_ready() -> bool:
            probe = container["readinessProbe"]["httpGet"]
            return answers(f"http://{self.address(name, probe['port'])}{probe['path']}")

        return Process(command, self.folder / f"{name}.log", is_ready, env=environment)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        Servers() as servers,
        Cluster(servers, servers.folder, {"models": bundled_models()}) as cluster,
    ):
        cluster.install()
        print(f"export GRAB_URL=http://{cluster.address('gateway', 'http')} GRAB_KEY={cluster.secret['admin-key']}")
        print(f"Logs are in {servers.folder}. Ctrl-C stops the cluster, and deletes its data.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
