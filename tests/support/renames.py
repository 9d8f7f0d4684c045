"""Specs in which things have been renamed."""

from copy import deepcopy

from septet.editing.renaming import rename_in

GROUPS = ("services", "resources", "environments")


def all_renamed(spec, prefix):
    """Every service, resource and environment gets a name that sorts elsewhere."""
    spec = deepcopy(spec)
    for group in GROUPS:
        for name in list(spec.get(group, {})):
            rename_in(spec, group, name, f"{prefix}{name[::-1].strip('-')}")
    return spec
