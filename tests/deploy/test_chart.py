import base64
import shutil
from itertools import product

import pytest
import yaml

from grab_shared.settings import Grant, Settings
from tests.deploy.chart import CHART, SERVICES, VALUES_FILES, by_component, container, output, pods, run, variables

BEIT3 = "beit3_base_itc_patch16_224"
SSO = {
    "publicUrl": "https://grab.example.com",
    "oidc": {"issuer": "https://login.example.com:8443/a", "clientId": "grab"},
}
RUSHES = {"sources": {"roots": ["s3://rushes"], "s3": {"url": "http://rushes.example.com:7480"}}}
RULE = [{"ports": [{"port": 444}]}]


@pytest.mark.parametrize("file", VALUES_FILES)
def test_lint(program, file):
    output(run(program("helm"), "lint", "--strict", CHART, "--values", CHART / file))


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"gatway": {"replicas": 3}}, "gatway"),
        ({"search": {"replica": 3}}, "replica"),
        ({"search": {"replicas": "three"}}, "replicas"),
        ({"search": {"resources": {"limits": {"memory": "4GB"}}}}, "memory"),
        ({"temporal": {"gpu": {"enabled": True}}}, "gpu"),
        ({"encoder": "beit3"}, "encoder"),
        ({"defaults": {"rerank": "abts"}}, "rerank"),
        ({"s3": {"url": "s3.example.com"}}, "url"),
        ({"s3": {"url": "https://s3.example.com/bucket"}}, "url"),
        ({"s3": {"bucket": "My_Bucket"}}, "bucket"),
        ({"image": {"registry": "https://registry.example.com"}}, "registry"),
        ({"secrets": {"adminKey": "a password"}}, "adminKey"),
        ({"gateway": {"maxUploadSize": "100Gi"}}, "maxUploadSize"),
        ({"ingest": {"concurrency": 0}}, "concurrency"),
        ({"ingest": {"autoscaling": {"enabled": True}}}, "prometheusUrl"),
        ({"ingress": {"enabled": True}}, "host"),
        ({"media": [{"existingClaim": "archive"}]}, "mountPath"),
        ({"media": [{"existingClaim": "archive", "mountPath": "/tmp"}]}, "mountPath"),
        ({"extraEnv": {"GRAB_STRETCH_SECONDS": 120}}, "GRAB_STRETCH_SECONDS"),
        ({"networkPolicy": {"metricsFrom": []}}, "metricsFrom"),  # which Kubernetes would read as anyone
        ({"sources": {"roots": ["media/archive"]}}, "roots"),
        ({"sources": {"roots": ["/media/a,/"]}}, "roots"),  # which GRAB would read as two
        ({"corsOrigins": ["assets.example.com"]}, "corsOrigins"),
        ({"webhooks": {"networks": ["assets.example.com"]}}, "networks"),
        ({"oidc": {"issuer": "https://login.example.com"}}, "clientId"),
        ({"oidc": {"clientSecret": "a password"}}, "clientSecret"),
        ({"oidc": {"groups": {"staff": {"role": "owner", "library_ids": []}}}}, "role"),
    ],
)
def test_the_schema_refuses_a_mistake_and_names_it(template, values, named):
    refused = template(**values)
    assert refused.returncode != 0
    assert "schema" in refused.stderr
    assert named in refused.stderr


def test_extra_variables_reach_every_pod_and_cannot_repeat_the_charts_own(render, template):
    for pod in pods(render(extraEnv={"GRAB_STRETCH_SECONDS": "120"})).values():
        assert variables(pod)["GRAB_STRETCH_SECONDS"] == "120"
    own = {name for pod in pods(render("values-production.yaml")).values() for name in variables(pod)}
    refused = template(extraEnv=dict.fromkeys(own, "x"))
    assert [name for name in own if name not in refused.stderr] == ["GRAB_LAYERS"]
    ingest = pods(render(extraEnv={"GRAB_LAYERS": "visual"}))["ingest"]["spec"]["containers"][0]
    assert [entry["value"] for entry in ingest["env"] if entry["name"] == "GRAB_LAYERS"] == ["visual"]


def test_each_service_gets_only_its_own_secrets(render):
    resources = render()
    held = {
        name: {f"{ref['name']}/{ref['key']}" for ref in variables(pod).values() if isinstance(ref, dict)}
        for name, pod in pods(resources).items()
    }
    s3 = {"grab/s3-access-key", "grab/s3-secret-key"}
    assert held == {
        "gateway": s3 | {"grab/internal-key", "grab/database-url", "grab/admin-key"},
        "search": s3 | {"grab/internal-key", "grab/database-url"},
        "temporal": s3 | {"grab/internal-key"},
        "ingest": s3 | {"grab/internal-key", "grab/database-url", "grab/redis-url"},
        "embed": {"grab/internal-key"},
        "migrate": s3 | {"grab/database-url"},
    }
    assert not by_component(resources, "Secret")


def test_a_key_can_come_from_another_secret(render):
    given = {"name": "postgres-app", "key": "uri"}
    gateway = variables(pods(render(secrets={"databaseUrl": given}))["gateway"])
    assert gateway["GRAB_DATABASE_URL"] == given
    assert gateway["GRAB_ADMIN_KEY"]["name"] == "grab"


@pytest.mark.parametrize("file", ["values.yaml", "values-trial.yaml"])
def test_the_secrets_of_other_servers_go_only_to_those_who_call_them(render, file):
    def held(**values):
        before = pods(render(file))
        return {
            (name, f"{ref['name']}/{ref['key']}")
            for name, pod in pods(render(file, **values)).items()
            for ref in variables(pod).values()
            if isinstance(ref, dict) and ref not in variables(before[name]).values()
        }

    assert held(**SSO) == {("gateway", "grab/oidc-client-secret")}
    assert held(**SSO, secrets={"oidcClientSecret": {"name": "sso", "key": "it"}}) == {("gateway", "sso/it")}
    assert held(**SSO | {"oidc": SSO["oidc"] | {"publicClient": True}}) == set()
    keys = ("grab/source-s3-access-key", "grab/source-s3-secret-key")
    assert held(**RUSHES) == set(product(("gateway", "ingest"), keys))


def settings_of(pod):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables(pod).items():
            if isinstance(value, str):
                patch.setenv(name, value)
        return Settings(data="/data")


def test_grab_reads_the_values_as_they_were_meant(render):
    values = {"requestsPerMinute": 2_000_000, "restoreDays": 0, "sources": {"settleSeconds": 0}}
    found = pods(render("values-production.yaml", **values))
    gateway, ingest = settings_of(found["gateway"]), settings_of(found["ingest"])
    assert (gateway.requests_per_minute, gateway.restore_days) == (2_000_000, 0)
    assert str(gateway.public_url) == "https://grab.example.com/"
    assert gateway.cors_origins == ("https://assets.example.com",)
    assert list(map(str, gateway.webhook_networks)) == ["192.0.2.13/32"]
    assert gateway.oidc_groups["newsroom"] == Grant(role="editor", library_ids=["news"])
    for settings in gateway, ingest:
        assert (settings.source_roots, settings.settle_seconds) == (("/media/archive", "s3://rushes"), 0)
        assert str(settings.source_s3_url) == "https://rushes.example.com/"


def test_only_the_gateway_is_told_of_the_answering_model_and_may_reach_it(render):
    resources = render(answers={"url": "http://vllm.models:8123/v1", "model": "smol", "withKey": True})
    assert [name for name, pod in pods(resources).items() if "GRAB_ANSWER_KEY" in variables(pod)] == ["gateway"]
    assert [name for name, each in by_component(resources, "NetworkPolicy").items() if "8123" in str(each)] == [
        "gateway"
    ]


def test_single_sign_on_needs_an_address_to_come_back_to(template):
    assert "needs publicUrl" in template(oidc=SSO["oidc"]).stderr


@pytest.mark.parametrize("values", [{}, SSO | RUSHES])
def test_values_that_are_reused_from_an_older_release_give_the_defaults(program, render, tmp_path, values):
    """With --reuse-values, that release's values.yaml stands in for this one's."""
    chart = shutil.copytree(CHART, tmp_path / "chart")
    old = yaml.safe_load((chart / "values.yaml").read_text())
    for name in ("sources", "publicUrl", "corsOrigins", "requestsPerMinute", "restoreDays", "oidc", "webhooks"):
        del old[name]
    del old["layers"], old["speech"], old["answers"]
    for name in ("answerKey", "oidcClientSecret", "sourceS3AccessKey", "sourceS3SecretKey"):
        del old["secrets"][name]
    for name in ("answers", "oidc", "sourceS3", "webhooks"):
        del old["networkPolicy"]["egress"][name]
    del old["gateway"]["proxyCacheSize"]
    (chart / "values.yaml").write_text(yaml.safe_dump(old))
    done = run(program("helm"), "template", "grab", chart, "-n", "video", "-f", "-", stdin=yaml.safe_dump(values))
    reused, fresh = list(filter(None, yaml.safe_load_all(output(done)))), render(**values)
    assert by_component(reused, "NetworkPolicy") == by_component(fresh, "NetworkPolicy")
    for ours, theirs in zip(pods(reused).values(), pods(fresh).values(), strict=True):
        assert settings_of(ours) == settings_of(theirs)
        assert all(variables(ours)[name] == ref for name, ref in variables(theirs).items() if isinstance(ref, dict))


def test_a_trial_makes_every_secret_that_it_uses_and_no_two_trials_share_one(render):
    first, second = render("values-trial.yaml"), render("values-trial.yaml")
    data, other = (by_component(resources, "Secret")["trial"]["data"] for resources in (first, second))
    assert not set(data.values()) & set(other.values())
    used = [ref for pod in pods(first).values() for ref in variables(pod).values() if isinstance(ref, dict)]
    assert {(ref["name"], ref["key"]) for ref in used} == {("grab-trial", key) for key in data}
    text = {key: base64.b64decode(value).decode() for key, value in data.items()}
    assert text["database-url"] == f"postgresql://grab:{text['postgres-password']}@grab-postgres:5432/grab"
    assert text["redis-url"] == f"redis://:{text['redis-password']}@grab-redis:6379/0"


@pytest.mark.parametrize(
    ("arguments", "hook"),
    [(["values.yaml"], True), (["values-trial.yaml"], False), (["values-trial.yaml", "--is-upgrade"], True)],
)
def test_the_migration_is_a_hook_unless_its_database_comes_with_the_install(render, arguments, hook):
    resources = render(*arguments)
    for kind in "Job", "NetworkPolicy":
        assert ("helm.sh/hook" in by_component(resources, kind)["migrate"]["metadata"].get("annotations", {})) == hook


def test_the_paper_runs_on_a_gpu_and_the_default_does_not(render):
    default, paper = pods(render()), pods(render("values-paper.yaml"))
    assert variables(default["embed"])["GRAB_DEVICE"] == "cpu"
    assert "nvidia.com/gpu" not in container(default["embed"])["resources"]["limits"]
    assert variables(paper["embed"])["GRAB_DEVICE"] == "cuda"
    assert container(paper["embed"])["image"] == "grab-embed:0.2.0-gpu"
    assert container(paper["embed"])["resources"]["limits"] == {"memory": "16Gi", "nvidia.com/gpu": 1}
    for name in "embed", "migrate":
        assert variables(paper[name])["GRAB_ENCODER"] == "beit3_large_patch16_384_coco_retrieval"
    for name in "gateway", "search":
        assert variables(paper[name])["GRAB_DEFAULT_RERANK"] == "superglobal"
        assert variables(paper[name])["GRAB_DEFAULT_METHOD"] == "abts"


def test_an_offline_install_uses_the_registry_the_ca_and_read_only_claims(render):
    claims = {}
    for name, pod in pods(render("values-production.yaml")).items():
        assert container(pod)["image"].startswith("registry.example.com/grab/grab-")
        assert pod["spec"]["imagePullSecrets"] == [{"name": "registry"}]
        mounts = {mount["name"]: mount for mount in container(pod)["volumeMounts"]}
        assert variables(pod)["SSL_CERT_FILE"] == f"{mounts['ca']['mountPath']}/ca.crt"
        for volume in pod["spec"]["volumes"]:
            if claim := volume.get("persistentVolumeClaim"):
                assert claim["readOnly"]
                assert mounts[volume["name"]]["readOnly"]
                claims[name, claim["claimName"]] = mounts[volume["name"]]["mountPath"]
    assert claims == {
        ("gateway", "archive"): "/media/archive",
        ("ingest", "archive"): "/media/archive",
        ("ingest", "grab-models"): "/models",
        ("embed", "grab-models"): "/models",
    }


def test_an_upgrade_does_not_reset_what_an_autoscaler_chose(render):
    resources = render("values-production.yaml")
    fixed = {name for name, found in by_component(resources, "Deployment").items() if "replicas" in found["spec"]}
    assert fixed == {"embed"}
    assert set(by_component(resources, "HorizontalPodAutoscaler", "ScaledObject")) == SERVICES - fixed


def test_the_ingress_reaches_only_the_gateways_api_port(render):
    (rule,) = by_component(render("values-production.yaml"), "Ingress")["gateway"]["spec"]["rules"]
    backends = [path["backend"]["service"] for path in rule["http"]["paths"]]
    assert backends == [{"name": "grab-gateway", "port": {"name": "http"}}]


def test_the_policies_allow_the_calls_that_are_made_and_no_others(render):
    resources = render("values-trial.yaml", models={"existingClaim": "models"})
    templates, policies = pods(resources), by_component(resources, "NetworkPolicy")

    def selects(selector, name):
        return selector["matchLabels"].items() <= templates[name]["metadata"]["labels"].items()

    def admits(name, direction, side, peer, port):
        assert selects(policies[name]["spec"]["podSelector"], name)
        assert policies[name]["spec"]["policyTypes"] == ["Ingress", "Egress"]
        return any(
            {"port": port} in rule["ports"]
            and (
                side not in rule
                or any("podSelector" not in it or selects(it["podSelector"], peer) for it in rule[side])
            )
            for rule in policies[name]["spec"].get(direction, [])
        )

    allowed = {name: set() for name in templates}
    for caller, called in product(templates, repeat=2):
        for port in [entry["containerPort"] for entry in container(templates[called]).get("ports", [])]:
            if admits(caller, "egress", "to", called, port) and admits(called, "ingress", "from", caller, port):
                allowed[caller].add(f"{called}:{port}")
    stores = {"postgres:5432", "minio:9000"}
    assert {name: calls for name, calls in allowed.items() if calls} == {
        "gateway": stores | {"search:8000"},
        "search": stores | {"temporal:8000", "embed:8001"},
        "temporal": {"minio:9000"},
        "ingest": stores | {"redis:6379", "embed:8001"},
        "migrate": stores,
    }


@pytest.mark.parametrize(
    ("name", "values", "ports"),
    [
        ("temporal", {"s3": {"url": "https://s3.example.com"}}, {53, 443}),
        ("temporal", {"s3": {"url": "http://s3.example.com"}}, {53, 80}),
        ("temporal", {"s3": {"url": "https://s3.example.com:9443"}}, {53, 9443}),
        ("temporal", {"networkPolicy": {"egress": {"s3": [{"ports": [{"port": 7480}]}]}}}, {53, 7480}),
        ("embed", {}, {53, 443}),
        ("embed", {"models": {"existingClaim": "models"}}, {53}),
        ("gateway", {}, {53, 5432, 8000, 9000}),
        ("gateway", SSO | RUSHES, {53, 5432, 8000, 9000, 8443, 7480}),
        ("gateway", SSO | {"networkPolicy": {"egress": {"oidc": RULE}}}, {53, 5432, 8000, 9000, 444}),
        ("gateway", {"networkPolicy": {"egress": {"oidc": RULE, "sourceS3": RULE}}}, {53, 5432, 8000, 9000}),
        ("gateway", {"networkPolicy": {"egress": {"webhooks": RULE}}}, {53, 5432, 8000, 9000, 444}),
        (
            "ingest",
            SSO | RUSHES | {"networkPolicy": {"egress": {"webhooks": RULE}}},
            {53, 443, 5432, 6379, 8001, 9000, 7480},
        ),
    ],
)
def test_the_ways_out_follow_the_values(render, name, values, ports):
    rules = by_component(render(**values), "NetworkPolicy")[name]["spec"]["egress"]
    assert {entry["port"] for rule in rules for entry in rule["ports"]} == ports


@pytest.mark.parametrize(
    ("values", "has_torch"),
    [({}, False), ({"encoder": BEIT3}, True), ({"previousEncoder": BEIT3}, True)],
)
def test_embed_takes_the_image_with_torch_for_beit3(render, values, has_torch):
    assert container(pods(render(**values))["embed"])["image"].endswith("-gpu") == has_torch
