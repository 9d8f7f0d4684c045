import pytest

from septet_schemas.facts import InfrastructureFacts
from tests.support.platforms import build


def test_a_cache_has_a_disk_only_where_the_platform_runs_it():
    envelope = build(
        spec={
            "targets": ["kubernetes", "ecs"],
            "environments": {"own": {"target": "kubernetes"}, "aws": {"target": "ecs"}},
            "services": {"api": {"uses": ["cache"]}},
            "resources": {"cache": {"type": "redis", "storage_gb": 50}},
        }
    )
    capacities = envelope.facts(InfrastructureFacts).capacities
    assert {name: own["cache"].storage_gb for name, own in capacities.items()} == {"own": 50, "aws": None}
    said = {d.field: d.value for section in envelope.sections for d in section.decisions}
    assert said["deployed.resources.cache.storage_gb"] == "no effect in aws"


def decisions_on(target, service=None, resource=None):
    spec = {
        "targets": [target],
        "services": {"api": {"uses": ["db"], **(service or {})}},
        "resources": {"db": {"type": "postgres", **(resource or {})}},
    }
    return {decision.field: decision for decision in build(spec=spec).decisions}


@pytest.mark.parametrize(
    ("target", "asked", "said"),
    [
        ("ecs", 5, "20 GB in production"),
        ("ecs", 20, None),
        ("cloud-run", 5, "10 GB in production"),
        ("kubernetes", 5, None),
    ],
)
def test_a_disk_that_the_cloud_enlarges_is_reported(target, asked, said):
    decision = decisions_on(target, resource={"storage_gb": asked}).get("deployed.resources.db.storage_gb")
    assert (decision and decision.value) == said


@pytest.mark.parametrize(
    ("target", "said"), [("ecs", ["20 GB in staging", "20 GB in production"]), ("cloud-run", [10, 10])]
)
def test_a_disk_of_no_stated_size_has_one_size_in_the_decisions(target, said):
    spec = {"targets": [target], "services": {"api": {"uses": ["db"]}}, "resources": {"db": {"type": "postgres"}}}
    assert [each.value for each in build(spec=spec).decisions if each.field.endswith(".db.storage_gb")] == said


@pytest.mark.parametrize(
    ("service", "environment", "value", "cause"),
    [
        ({"peak_rps": 20_000}, "staging", "1 to 3", "`peak_rps` sizes the last"),
        ({"replicas": {"max": 1}}, "production", "1 to 1", "gives `replicas.max`"),
        ({"kind": "worker", "replicas": {"min": 3}}, "production", "3 to 3", "gives `replicas.min`"),
        ({}, "staging", "1 to 3", "No load was stated"),
    ],
)
def test_the_reason_for_a_number_of_replicas_names_what_decided_it(service, environment, value, cause):
    decision = decisions_on("kubernetes", service)[f"environments.{environment}.services.api.replicas"]
    assert decision.value == value
    assert cause in decision.reason
