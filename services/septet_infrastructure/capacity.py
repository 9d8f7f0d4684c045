"""How much each service and resource gets, on a laptop and in each environment."""

import math

from septet_catalog import Catalog
from septet_catalog.provisioning import provisioner_of
from septet_schemas.decisions import Decisions
from septet_schemas.facts import ArchitectFacts, Capacity
from septet_schemas.plan import Environment, Server, Service
from septet_schemas.spec import (
    EnvironmentSpec,
    ResourceOverride,
    ResourceSpec,
    ServiceOverride,
    ServiceSpec,
    exact_limits,
)
from septet_schemas.spec_parts import Replicas

REQUESTS_PER_CPU = 250
_TYPICAL_REPLICAS = 4
_MAX_REPLICAS = 1000


def settle_sizes(catalog: Catalog, platform: ArchitectFacts, decisions: Decisions) -> dict[str, str]:
    asked = [("services", s.name, s.size, catalog.defaults.size) for s in platform.services.values()]
    asked += [
        ("resources", r.name, r.size, catalog.servers[r.type].size or catalog.defaults.size)
        for r in platform.local_resources.values()
    ]
    sizes = {}
    for group, name, size, default in asked:
        if not size and group == "services" and (peak := platform.services[name].peak_rps):
            sizes[name] = size = _size_for(catalog, peak)
            reason = f"For {peak:,} requests a second, at an assumed {REQUESTS_PER_CPU} for each CPU."
            decisions.add(f"services.{name}.size", size, "rule", reason)
            continue
        limits = limits_of(catalog, default, getattr(platform.spec, group)[name])
        why = f"No load was stated. It may use {limits.cpus:g} CPU and {limits.memory_mb} MB."
        sizes[name] = decisions.settle(f"{group}.{name}.size", size, default, why)
    return sizes


def limits_of(
    catalog: Catalog, size: str, own: ServiceSpec | ResourceSpec, here: ServiceOverride | ResourceOverride | None = None
) -> Capacity:
    size, (cpus, memory_mb) = (here and here.size) or size, exact_limits(own, here)
    named = catalog.sizes[size]
    return Capacity(size=size, cpus=cpus or named.cpus, memory_mb=memory_mb or named.memory_mb)


def _size_for(catalog: Catalog, peak_rps: int) -> str:
    """Returns the smallest size at which a few replicas handle the load."""
    sizes = catalog.sizes
    enough = (name for name, size in sizes.items() if peak_rps <= _TYPICAL_REPLICAS * size.cpus * REQUESTS_PER_CPU)
    return next(enough, list(sizes)[-1])


def settle_capacities(
    catalog: Catalog, platform: ArchitectFacts, environment: Environment, sizes: dict[str, str], decisions: Decisions
) -> dict[str, Capacity]:
    asked = (platform.spec.environments or {}).get(environment.name) or EnvironmentSpec()

    is_final = environment.name == list(platform.environments)[-1]

    capacities = {}
    for name, service in platform.services.items():
        own = (asked.services or {}).get(name) or ServiceOverride()
        limits = limits_of(catalog, sizes[name], (platform.spec.services or {})[name], own)
        if service.is_job:
            minimum, maximum = 1, 1
        else:
            minimum, maximum = _replicas(catalog, service, limits.cpus, own.replicas, environment, is_final, decisions)
        capacities[name] = limits.model_copy(update={"min_replicas": minimum, "max_replicas": maximum})
    for name, resource in platform.local_resources.items():
        is_reference = all(placements[name].how == "reference" for placements in environment.resources.values())
        if is_reference or catalog.servers[resource.type].local_only:
            continue
        here = (asked.resources or {}).get(name) or ResourceOverride()
        spec = (platform.spec.resources or {})[name]
        capacities[name] = limits_of(catalog, sizes[name], spec, here)
        entry, is_run = (
            catalog.servers[resource.type],
            any(p[name].how == "run" for p in environment.resources.values()),
        )
        if entry.managed_in_memory and not is_run:
            if here.storage_gb or spec.storage_gb:
                reason = "A managed one holds its data in memory, so set its `memory` instead."
                decisions.add(
                    f"deployed.resources.{name}.storage_gb", f"no effect in {environment.name}", "default", reason
                )
        elif entry.release().data_dir:
            disk = _settle_disk(catalog, environment, resource, here.storage_gb or spec.storage_gb, decisions)
            capacities[name] = capacities[name].model_copy(update={"storage_gb": disk})
    return capacities


def _settle_disk(
    catalog: Catalog, environment: Environment, resource: Server, asked: int | None, decisions: Decisions
) -> int:
    name, default = resource.name, catalog.defaults.storage_gb
    makers = [provisioner_of(catalog, resource.type, to, placed[name]) for to, placed in environment.resources.items()]
    # A default that no target uses would contradict the decision below.
    is_unused = all(maker and default < maker.smallest_disk_gb for maker in makers)
    why = None if is_unused else "No amount of data was stated."
    disk = decisions.settle(f"environments.{environment.name}.resources.{name}.storage_gb", asked, default, why)
    for maker in makers:
        if maker and disk < maker.smallest_disk_gb:
            value, reason = f"{maker.smallest_disk_gb} GB in {environment.name}", f"{maker.title} has no smaller disk."
            decisions.add(f"deployed.resources.{name}.storage_gb", value, "default", reason)
    return disk


def _replicas(
    catalog: Catalog,
    service: Service,
    cpus: float,
    here: Replicas | None,
    environment: Environment,
    is_final: bool,
    decisions: Decisions,
) -> tuple[int, int]:
    asked = service.replicas.model_dump(exclude_none=True) | (here.model_dump(exclude_none=True) if here else {})
    scales_to_zero = all(catalog.targets[target].scales_to_zero for target in environment.targets)
    if not service.is_web:
        minimum, maximum, why = 1, 1, "One worker, since not all work can be done twice at once."
    elif service.volumes:
        minimum, maximum, why = 1, 1, "One, since it has a volume, and not all files can be written twice at once."
    elif service.peak_rps and (environment.approval or is_final):
        needed = min(math.ceil(service.peak_rps / (cpus * REQUESTS_PER_CPU)), _MAX_REPLICAS)
        minimum, maximum = max(2, math.ceil(needed / 2)), min(max(10, 2 * needed), _MAX_REPLICAS)
        why = f"{needed} replicas handle {service.peak_rps:,} requests a second, if a CPU handles {REQUESTS_PER_CPU}."
    elif environment.approval:
        minimum, maximum, why = 2, 10, "No load was stated. Two replicas survive one failure."
    else:
        minimum, maximum = 0 if scales_to_zero else 1, 3
        why = (
            "`peak_rps` sizes the last environment and those that need approval."
            if service.peak_rps
            else "No load was stated, and it needs no approval."
        )
    if len(asked) == 1:
        why = f"The spec gives `replicas.{next(iter(asked))}`, and the other is the default as far as that allows."
    minimum = asked.get("min", min(minimum, asked.get("max", minimum)))
    if minimum == 0 and not (scales_to_zero and service.is_web):
        minimum, asked, why = 1, {"max": asked.get("max", maximum)}, "Nothing here would start it again from 0."
    maximum = max(asked.get("max", maximum), minimum)
    field = f"environments.{environment.name}.services.{service.name}.replicas"
    decisions.settle(field, f"{minimum} to {maximum}" if len(asked) == 2 else None, f"{minimum} to {maximum}", why)
    return minimum, maximum
