"""The changes that destroy data, or leave it where the platform no longer looks."""

from collections.abc import Iterator
from typing import NamedTuple

from septet_core.catalog import load_catalog
from septet_schemas.conventions import Verb, idp
from septet_schemas.lock import Applied, Site
from septet_schemas.spec import ResourceSpec


class Loss(NamedTuple):
    message: str
    is_deployed: bool  # Otherwise it is about a laptop's volumes, which Septet never deletes.


def find_losses(old: Applied, new: Applied) -> list[Loss]:
    return [*_of_the_name(old, new), *_of_resources(old, new), *_of_volumes(old, new), *_of_sites(old, new)]


def left_running(old: Applied, new: Applied) -> Iterator[str]:
    """A deployment starts and changes services, and stops none. A site that is gone is a loss already."""
    remaining = {(site.environment, site.target) for site in new.sites}
    for service in (name for name in old.spec.services or {} if name not in (new.spec.services or {})):
        for site in (site for site in old.sites if (site.environment, site.target) in remaining):
            target = load_catalog().targets[site.target]
            if target.to_stop:
                cure = target.to_stop.format(service=service, environment=site.environment, **site.address)
                yield f"if {service} is deployed to {site.environment} on {target.title}, it runs until you {cure}"


def _of_the_name(old: Applied, new: Applied) -> Iterator[Loss]:
    if old.spec.name not in (None, new.spec.name):
        message = (
            f"the platform was named {old.spec.name}, and its containers and data stay under that name; "
            f"stop them with `docker compose --project-name {old.spec.name} down`"
        )
        deployed = f". In {_names(old.sites)}, {new.spec.name} would start again from nothing" if old.sites else ""
        yield Loss(message + deployed, bool(old.sites))


def _of_resources(old: Applied, new: Applied) -> Iterator[Loss]:
    before, after = old.spec.resources or {}, new.spec.resources or {}
    newcomers = {resource.type: name for name, resource in after.items() if name not in before}
    for name, resource in before.items():
        if not resource.url_from and (message := _fate(name, resource, after.get(name), newcomers.get(resource.type))):
            sites = [site for site in old.sites if name in site.holds]
            deployed = f". Its data in {_names(sites)} is deleted or abandoned at the next deployment" if sites else ""
            yield Loss(message + deployed, bool(sites))


def _fate(name: str, old: ResourceSpec, new: ResourceSpec | None, successor: str | None) -> str | None:
    cure = f"dump that first if you need it, then run `{idp(Verb.DOWN, '--volumes')}`, which empties every datastore"
    if new is None:
        renamed = f", and {successor} starts empty" if successor else ""
        return f"{name} is gone from the platform{renamed}; its local data stays in its Docker volume"
    if new.url_from:
        return f"{name} is no longer run by the platform, and its data does not move to the one in {new.url_from}"
    if new.type != old.type:
        return f"{name} changes from {old.type} to {new.type} and cannot read its old data; {cure}"
    if old.version not in (None, new.version):
        return f"{name} changes from version {old.version} to {new.version} and cannot read its old data; {cure}"
    # An extension may come only in an image of another system, whose server has another user id and sort order.
    if old.extensions != new.extensions and ("alpine" in (old.image or "")) != ("alpine" in (new.image or "")):
        return f"{name} changes from the image {old.image} to {new.image}, which may not read its old data; {cure}"
    return None


def _of_volumes(old: Applied, new: Applied) -> Iterator[Loss]:
    def volumes(applied: Applied) -> set[str]:
        return {name for service in (applied.spec.services or {}).values() for name in service.volumes or {}}

    deployed = (
        f". Its files in {_names(old.sites)} are deleted or abandoned at the next deployment" if old.sites else ""
    )
    for name in sorted(volumes(old) - volumes(new)):
        yield Loss(
            f"the volume {name} is gone from the platform; its local files stay in Docker{deployed}", bool(old.sites)
        )


def _of_sites(old: Applied, new: Applied) -> Iterator[Loss]:
    successors = {(site.environment, site.target): site for site in new.sites}
    run_still = {name for name, resource in (new.spec.resources or {}).items() if not resource.url_from}
    for site in old.sites:
        target = load_catalog().targets.get(site.target)
        where = f"{site.environment} on {target.title if target else site.target}"
        data = f", with the data of {', '.join(site.holds)}" if site.holds else ""
        if (now := successors.get((site.environment, site.target))) is None:
            yield Loss(f"{where} is gone from the platform; what is deployed there is abandoned{data}", True)
            continue
        # A cluster and a namespace mean nothing to a target that has neither.
        keys = ["project", "region", *(["cluster", "namespace"] if target and "cluster" in target.needs else [])]
        moved = [key for key in keys if site.address.get(key) not in (None, now.address.get(key))]
        if moved and old.spec.name == new.spec.name:
            left = " and ".join(f"the {key} {site.address[key]}" for key in moved)
            yield Loss(f"{where} leaves {left}; what is deployed there is deleted or abandoned{data}", True)
        for name, disk in site.holds.items():
            if name in run_still and name not in now.holds:
                yield Loss(f"{name} is no longer run in {where}, and its data there is deleted or abandoned", True)
            elif disk and (size := now.holds.get(name)) and size < disk:
                yield Loss(f"the disk of {name} in {where} cannot shrink from {disk} to {size} GB with its data", True)


def _names(sites: list[Site]) -> str:
    return " and ".join(dict.fromkeys(site.environment for site in sites))
