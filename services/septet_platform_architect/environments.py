"""Settles where the platform is deployed, and lists what a deployment needs that nobody gave."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from septet_core import names
from septet_core.catalog import load_catalog
from septet_platform_architect.record import Record
from septet_schemas.facts import Environment, Missing, Placement, Resource, Service, Workload
from septet_schemas.spec import EnvironmentSpec, ResourceOverride, ServiceOverride

_GKE_GATEWAY_CLASS = "gke-l7-global-external-managed"
_NEEDED_FOR = {
    "project": "the Google Cloud project to deploy to",
    "region": "the Google Cloud region, like europe-west1",
    "cluster": "the name of a kubectl context or, with `project` and `region`, of a GKE cluster",
    "registry": "where images are pushed, like ghcr.io/acme",
    "domain": "the domain of the public services, unless each is `public: false` under this environment",
    "gateway_class": "the cluster's GatewayClass, from `kubectl get gatewayclass`",
    "tls": "where the certificate comes from: {issuer: NAME} for cert-manager, or {certificate: NAME}",
}


@dataclass(frozen=True)
class EnvironmentPlanner:
    platform: str
    targets: list[str]  # Those that are deployed to.
    services: Mapping[str, Service]
    resources: Mapping[str, Resource]
    record: Record

    def plan(self, asked: Mapping[str, EnvironmentSpec] | None) -> dict[str, Environment]:
        if not self.targets:
            return {}
        usual = load_catalog().defaults.environments
        self.record.settle("environments", list(asked) if asked else None, usual, "None was named.")
        specs = asked or {name: EnvironmentSpec() for name in usual}
        has_production = any(map(_is_production, specs))
        last = list(specs)[-1] if len(specs) > 1 and not has_production else None
        planned = [self._environment(name, spec, _is_production(name) or name == last) for name, spec in specs.items()]
        # An image reaches what is guarded only after everything else.
        ordered = sorted(planned, key=lambda environment: (environment.approval, _is_production(environment.name)))
        return {environment.name: environment for environment in ordered}

    def _environment(self, name: str, spec: EnvironmentSpec, is_guarded: bool) -> Environment:
        at, catalog, settle = f"environments.{name}", load_catalog(), self.record.settle
        targets = [spec.target] if spec.target else self.targets
        if len(targets) > 1:
            reason = "It names no `target`, so it is deployed to each, and each has its own data."
            self.record.add(f"{at}.target", list(targets), "default", reason)
        why = "It is the last stop, so a person confirms." if is_guarded else "Each commit that passes goes there."
        approval = settle(f"{at}.approval", spec.approval, is_guarded, why, "rule")
        registry = spec.registry
        if spec.project and spec.region:
            own = f"{spec.region}-docker.pkg.dev/{spec.project}/{self.platform}"
            registry = settle(f"{at}.registry", registry, own, "The bootstrap makes it in the project.", "rule")
        workloads = {
            service.name: _workload(service, (spec.services or {}).get(service.name) or ServiceOverride(), spec.domain)
            for service in self.services.values()
        }
        gateway_class = spec.gateway_class
        if spec.project and _needs_gateway(targets, workloads):
            why = "GKE's external load balancer."
            gateway_class = settle(f"{at}.gateway_class", gateway_class, _GKE_GATEWAY_CLASS, why, "rule")
        environment = Environment(
            name=name,
            targets=targets,
            approval=approval,
            on_google=bool(spec.project) or any(catalog.targets[target].on_google for target in targets),
            project=spec.project,
            region=spec.region,
            registry=registry,
            cluster=spec.cluster,
            namespace=spec.namespace or names.namespace(self.platform, name),
            domain=spec.domain,
            gateway_class=gateway_class,
            tls=spec.tls,
            alert_email=spec.alert_email,
            services=workloads,
            resources={target: self._placements(at, target, spec) for target in targets},
            missing=[],
        )
        builds = any(not service.image for service in self.services.values())
        missing = [
            Missing(field=f"{at}.{key}", reason=_NEEDED_FOR[key])
            for key in dict.fromkeys(_lacks(environment))
            if key != "registry" or builds
        ]
        return environment.model_copy(update={"missing": [*missing, *self._unconnected(environment)]})

    def _unconnected(self, environment: Environment) -> Iterator[Missing]:
        """Of a server that the platform does not run itself, only the whole URL is known."""
        placements = [item for by_name in environment.resources.values() for item in by_name.items()]
        elsewhere = {name for name, placement in placements if placement.how != "run"}
        for service in self.services.values():
            given = {*service.secrets, *environment.services[service.name].env}
            for link in (link for link in service.uses if link.name in elsewhere):
                for variable, value in ((name, value) for name, value in link.parts.items() if name not in given):
                    at = f"environments.{environment.name}.services.{service.name}.env.{variable}"
                    if "{password}" in value or "{url}" in value:
                        at = f"services.{service.name}.secrets.{variable}"
                    yield Missing(
                        field=at, reason=f"{value} of {link.name}, unless it can read {link.variable} instead"
                    )

    def _placements(self, at: str, target: str, spec: EnvironmentSpec) -> dict[str, Placement]:
        catalog, placements = load_catalog(), {}
        entry = catalog.targets[target]
        for name, resource in self.resources.items():
            given = ((spec.resources or {}).get(name) or ResourceOverride()).url_from or resource.secret
            secret, field = given or names.connection_secret(name), f"{at}.resources.{name}.{target}"
            if given:
                placements[name] = Placement(how="reference", secret=secret)
                self.record.add(field, "reference", "spec", f"It exists already. The secret {secret} holds its URL.")
            elif entry.managed is None:
                placements[name] = Placement(how="run", secret=secret)
                reason = "One instance with a volume. Give it `url_from` here to use one that exists."
                self.record.add(field, "in the cluster", "rule", reason)
            elif resource.type in entry.managed:
                placements[name] = Placement(how="managed", secret=secret)
                self.record.add(field, entry.managed[resource.type], "rule", "Managed, on a private address.")
            else:
                placements[name] = Placement(how="reference", secret=secret)
                title = catalog.resources[resource.type].title
                reason = (
                    f"Septet has no managed {title} for {entry.title}. Put the URL of yours in the secret {secret}."
                )
                self.record.add(field, "reference", "default", reason)
        return placements


def _is_production(name: str) -> bool:
    return bool({"production", "prod", "prd", "live"} & set(name.split("-"))) and not name.startswith(("pre", "non"))


def _workload(service: Service, override: ServiceOverride, domain: str | None) -> Workload:
    public = service.public if override.public is None else override.public
    host = override.host or (f"{service.name}.{domain}" if domain else None)
    return Workload(env=override.env or {}, public=public, host=host if public else None)


def _needs_gateway(targets: list[str], workloads: Mapping[str, Workload]) -> bool:
    is_public = any(workload.public for workload in workloads.values())
    return is_public and any(load_catalog().targets[target].has_gateway for target in targets)


def _lacks(environment: Environment) -> Iterator[str]:
    needs = [key for target in environment.targets for key in load_catalog().targets[target].needs]
    if environment.on_google:  # The registry then follows from these two.
        needs = ["project", "region", *(key for key in needs if key != "registry")]
    if _needs_gateway(environment.targets, environment.services):
        needs += ["domain"] if any(w.public and not w.host for w in environment.services.values()) else []
        needs += ["gateway_class", "tls"]
    return (key for key in needs if not getattr(environment, key))
