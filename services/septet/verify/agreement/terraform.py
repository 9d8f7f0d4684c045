"""Each Cloud Run environment's Terraform, against the spec, the source and `./idp`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from septet.verify.checkout import Checkout
from septet.verify.results import Problems
from septet_core.google_cloud import CLOUD_RUN
from septet_schemas.conventions import SPEC_FILE, TERRAFORM_DIR


@dataclass(frozen=True)
class _Deployed:
    environment: str
    service: str
    path: str
    text: str  # Empty when the file is missing.

    def find(self, pattern: str) -> Iterator[tuple[str, str]]:
        """Each value that the pattern's group takes, with its place."""
        for found in re.finditer(pattern, self.text, re.MULTILINE):
            yield f"{self.path}:{self.text.count(chr(10), 0, found.start(1)) + 1}", found[1]


def _deployed(checkout: Checkout) -> Iterator[_Deployed]:
    platform = checkout.planned.architecture
    for environment in platform.environments_on(CLOUD_RUN):
        for name in platform.services:
            path = f"{TERRAFORM_DIR}/environments/{environment.name}/service-{name}.tf"
            yield _Deployed(environment.name, name, path, checkout.texts.get(path, ""))


def _known_to_idp(checkout: Checkout, deployed: _Deployed, key: str) -> dict[str, object]:
    environment = checkout.idp_data.get("environments", {}).get(deployed.environment, {})
    return dict(environment.get("targets", {}).get(CLOUD_RUN, {}).get(key, {}))


def check_service_names(checkout: Checkout) -> Problems:
    for deployed in _deployed(checkout):
        known = _known_to_idp(checkout, deployed, "services").get(deployed.service)
        if not deployed.text:
            yield f"{SPEC_FILE} calls for {deployed.service}, and {deployed.path} is missing"
        elif isinstance(known, dict):
            for name in (part["name"] for part in [known, *known.get("processes", [])]):
                if f'"{name}"' not in deployed.text:
                    yield f"{deployed.path}: ./idp deploys {deployed.service} to {name}, which is not named here"


def check_ports(checkout: Checkout) -> Problems:
    """A starter listens wherever PORT says. Another container may not."""
    services = checkout.planned.architecture.services
    for deployed in _deployed(checkout):
        service = services[deployed.service]
        for place, port in deployed.find(r"^  port\s*=\s*(\d+)$") if not service.paths.live else ():
            if port != str(service.port):
                yield f"{place}: sends to port {port}, and {service.name} listens on {service.port}"


def check_variables(checkout: Checkout) -> Problems:
    for deployed in (deployed for deployed in _deployed(checkout) if deployed.text):
        given = {name for _, name in deployed.find(r'^[ \t]+"?(\w+)"?\s*=')}
        for variable, path in checkout.required_variables(deployed.service).items():
            if variable not in given:
                yield f"{path}: needs {variable}, which {deployed.path} does not give {deployed.service}"


def check_secrets(checkout: Checkout) -> Problems:
    for deployed in _deployed(checkout):
        for place, secret in deployed.find(r'^[ \t]+id\s*=\s*"([\w-]+)"$'):
            if deployed.text.count(f'"{secret}"') < 2:
                yield f"{place}: the account of {deployed.service} may not read {secret}; add it to its `secrets`"
