"""`catalog-info.yaml`: the platform as Backstage entities."""

from typing import Any

from septet_core.catalog import load_catalog
from septet_core.names import valid_name
from septet_core.yaml_text import Inline, dump, without_empty
from septet_schemas.facts import ArchitectFacts, ObservabilityFacts

_LONGEST_NAME = 63
_UNOWNED = "unowned"
_PLACES = 32


def render_catalog(platform: ArchitectFacts, observability: ObservabilityFacts, lifecycles: dict[str, str]) -> str:
    owners = [service.owner for service in platform.services.values()]
    owners += [resource.owner for resource in platform.resources.values()]
    groups = _group_names(owners)
    entities = [_entity("System", platform.name, {}, {"owner": groups[None]})]
    for name, service in platform.services.items():
        links = [
            {"url": None if service.protocol else service.url, "title": "Local address"},
            {"url": observability.services[name].dashboard_url, "title": "Dashboard"},
        ]
        stack = service.adopted or service
        metadata = {
            "description": service.description,
            "tags": Inline([stack.runtime, stack.framework or service.kind]),
            "links": [link for link in links if link["url"]],
        }
        depends_on = [f"resource:{link.name}" for link in service.uses]
        depends_on += [f"component:{link.name}" for link in service.calls]
        spec = {
            "type": "service" if service.is_web else service.kind,
            "lifecycle": lifecycles[name],
            "owner": groups[service.owner],
            "system": platform.name,
        }
        entities.append(_entity("Component", name, metadata, {**spec, "dependsOn": depends_on}))
    for name, resource in platform.resources.items():
        role = load_catalog().resources[resource.type].role
        spec = {"type": role, "owner": groups[resource.owner], "system": platform.name}
        entities.append(
            _entity("Resource", name, {"description": resource.description, "tags": Inline([resource.type])}, spec)
        )
    return "---\n".join(dump(entity) for entity in entities) + _groups(groups)


def _groups(groups: dict[str | None, str]) -> str:
    """Git cannot merge two insertions at one place, so fixed lines part the groups, and a name picks its place."""
    places: list[list[str]] = [[] for _ in range(_PLACES)]
    owners = {group: owner for owner, group in groups.items()}
    for group in sorted(owners.keys() - {_UNOWNED}):
        places[sum(group.encode()) % _PLACES].append(_group(group, owners[group]))
    numbered = "".join(f"# {number}\n{''.join(place)}" for number, place in enumerate(places, start=1))
    why = "# The numbers keep the groups apart, so that git can merge branches that add different ones.\n"
    return _group(_UNOWNED, None) + why + numbered


def _group(name: str, owner: str | None) -> str:
    """On one line, since a diff would match the lines that any two groups share."""
    entity = _entity("Group", name, {"title": owner if owner != name else None}, {"type": "team"})
    entity["spec"]["children"] = []
    return f"---\n{dump(Inline([entity])).strip()[1:-1]}\n"


def _group_names(owners: list[str | None]) -> dict[str | None, str]:
    """Backstage needs an owner for everything, under a name that it accepts."""
    groups: dict[str | None, str] = {None: _UNOWNED}
    for owner in filter(None, dict.fromkeys(owners)):
        base = name = valid_name(owner, prefix="team")[: _LONGEST_NAME - 5].rstrip("-") or "team"
        number = 1
        while name in groups.values() and owner != _UNOWNED:
            number += 1
            name = f"{base}-{number}"
        groups[owner] = name
    return groups


def _entity(kind: str, name: str, metadata: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
    return {
        "apiVersion": "backstage.io/v1alpha1",
        "kind": kind,
        "metadata": {"name": name, **without_empty(metadata)},
        "spec": without_empty(spec),
    }
