"""Whether the files agree with one another, which no single tool can see."""

from collections.abc import Callable

from septet.verify.agreement import compose, kubernetes, monitoring, pipelines, repository, terraform
from septet.verify.checkout import Checkout
from septet.verify.results import Problems

CHECKS: dict[str, list[Callable[[Checkout], Problems]]] = {
    "service names": [
        compose.check_service_names,
        kubernetes.check_service_names,
        terraform.check_service_names,
        pipelines.check_commands,
        pipelines.check_includes,
    ],
    "ports": [compose.check_ports, kubernetes.check_ports, terraform.check_ports],
    "variables": [compose.check_variables, kubernetes.check_variables, terraform.check_variables],
    "secrets": [compose.check_secrets, kubernetes.check_secrets, terraform.check_secrets],
    "mounted paths": [repository.check_mounted_paths, compose.check_mounted_paths, kubernetes.check_mounted_paths],
    "network policies": [kubernetes.check_network_policies],
    "scrape targets": [monitoring.check_scrape_targets, kubernetes.check_scrape_targets],
    "metric names": [monitoring.check_metric_names],
    "runbook links": [monitoring.check_runbook_links],
}
