"""Parts what the catalog can build from what it cannot."""

from septet_core.catalog import Group, load_catalog
from septet_core.errors import InputError
from septet_schemas.outputs import Unsupported
from septet_schemas.spec import Spec

# By kind. These are warnings and no errors, since a spec that had them has always been read.
_WITHOUT_EFFECT = {
    "worker": ("public", "peak_rps"),
    "job": ("public", "peak_rps", "port", "host_port", "slo", "replicas", "health_path", "metrics_path"),
}


def buildable(spec: Spec) -> tuple[Spec, list[Unsupported]]:
    catalog = load_catalog()
    unsupported: list[Unsupported] = []

    def can_build(group: Group, name: str | None, path: str, consequence: str) -> bool:
        if name is None or name in catalog.supported(group):
            return True
        reason = f"{catalog.get(group, name).title} is not supported, so {consequence}."
        unsupported.append(Unsupported(name=name, path=path, reason=reason))
        return False

    services = {}
    for name, service in (spec.services or {}).items():
        choices: list[tuple[Group, str]] = [
            ("frameworks", "framework"),
            ("runtimes", "runtime"),
        ]
        consequence = f"the service {name} is left out"
        if service.build or all(
            can_build(group, getattr(service, key), f"services.{name}.{key}", consequence) for group, key in choices
        ):
            services[name] = service
    if not services:
        offered = ", ".join(entry.title for entry in catalog.runtimes.values())
        reasons = "".join(f"\n  {item.reason}" for item in unsupported)
        raise InputError(
            f"no service here can be built; Septet has starters for {offered}, "
            f"and takes any Dockerfile or image as `runtime: container`{reasons}"
        )

    resources = {
        name: resource
        for name, resource in (spec.resources or {}).items()
        if can_build("resources", resource.type, f"resources.{name}.type", f"the resource {name} is left out")
    }
    for name, resource in list(resources.items()):
        entry = catalog.resources[resource.type]
        version = entry.major(resource.version) or entry.version_of(resource.image or "")
        if version in entry.older_versions:
            reason = (
                f"Only {entry.title} {' and '.join(entry.versions)} can be run, so the resource {name} is left out."
            )
            unsupported.append(
                Unsupported(name=f"{resource.type} {version}", path=f"resources.{name}.version", reason=reason)
            )
            del resources[name]
    for name, service in services.items():
        uses = [used for used in service.uses or [] if used in resources]
        calls = [called for called in service.calls or [] if called in services]
        for called in (called for called in calls if services[called].kind in _WITHOUT_EFFECT):
            reason = f"A {services[called].kind} answers no calls, so it has no address. Let both use a broker."
            unsupported.append(Unsupported(name=called, path=f"services.{name}.calls", reason=reason))
        calls = [called for called in calls if services[called].kind not in _WITHOUT_EFFECT]
        idle = [key for key in _WITHOUT_EFFECT.get(service.kind or "", ()) if getattr(service, key)]
        reason = f"A {service.kind} answers no requests, so this has no effect."
        unsupported += [Unsupported(name=key, path=f"services.{name}.{key}", reason=reason) for key in idle]
        services[name] = service.model_copy(update={"uses": uses, "calls": calls, **dict.fromkeys(idle)})

    targets = [t for t in spec.targets or [] if can_build("targets", t, "targets", "nothing is deployed there")]
    instead = f"the pipelines are for {catalog.ci_systems[catalog.defaults.ci].title} instead"
    ci = spec.ci if can_build("ci_systems", spec.ci, "ci", instead) else None
    environments = {
        name: environment
        for name, environment in (spec.environments or {}).items()
        if can_build("targets", environment.target, f"environments.{name}.target", f"{name} is left out")
    }
    if set(targets) <= {catalog.defaults.target}:
        local = catalog.targets[catalog.defaults.target].title
        reason = f"{local} is the only target, so nothing is deployed to this environment."
        unsupported += [Unsupported(name=name, path=f"environments.{name}", reason=reason) for name in environments]
        environments = {}

    reason = "The older layout asked for this, and it is not built. Remove it from `also_asked` to hear no more of it."
    unsupported += [Unsupported(name=text, path=path, reason=reason) for path, text in (spec.also_asked or {}).items()]

    kept = {
        "services": services,
        "resources": resources,
        "targets": targets or None,
        "ci": ci,
        "environments": environments or None,
    }
    return spec.model_copy(update=kept), unsupported
