"""The datastores that a request asks for, and which services use each."""

from septet_core.catalog import Technology, load_catalog
from septet_platform_architect.request.reading import Reading
from septet_platform_architect.request.words import Term, role_of


def read_resources(reading: Reading) -> None:
    mentions = _mentions(reading)
    # "a (Postgres) and b (Redis)" gives each its own. "a and b with Postgres" shares it.
    owners = [reading.owner_of(term) if term else None for term, _ in mentions]
    is_shared = set(owners) <= {None, *(named.name for named in reading.named[-1:])}
    for (term, technology), owner in zip(mentions, owners, strict=True):
        name = _add(reading, technology, term)
        before = reading.text[: term.start] if term else ""
        is_aside = before.rfind("(") > before.rfind(")")
        for user in [owner] if owner and (is_aside or not is_shared) else reading.services:
            uses = reading.services[user].setdefault("uses", [])
            if name not in uses and not _is_denied_to(reading, user, technology):
                uses.append(name)


def _mentions(reading: Reading) -> list[tuple[Term | None, Technology]]:
    """With no term for one that is assumed."""
    catalog = load_catalog()
    mentions: list[tuple[Term | None, Technology]] = list(reading.wanted("resources"))
    assumed = [catalog.get("resources", name) for name, entry in catalog.resources.items() if entry.assumed]
    usual = {technology.role: technology for technology in assumed if technology not in reading.denied}
    named_roles = {technology.role for _, technology in mentions}
    for term in reading.terms:
        role = role_of(term)
        if role and role in usual and role not in named_roles and not term.denied:
            mentions.append((term, usual[role]))
    refused = {role_of(term) for term in reading.terms if term.denied and not reading.owner_of(term)}
    if mentions or "database" in refused or any("stateless" in term.tags for term in reading.terms):
        return mentions
    return [(None, technology) for role, technology in usual.items() if role not in refused]


def _is_denied_to(reading: Reading, service: str, technology: Technology) -> bool:
    denials = [term for term in reading.terms if term.denied and reading.owner_of(term) == service]
    return any(term.technology == technology or (role_of(term) or "") == technology.role for term in denials)


def _add(reading: Reading, technology: Technology, term: Term | None) -> str:
    entry = load_catalog().resources.get(technology.name)
    name = entry.name_suffix if entry else technology.name
    if name in reading.services:
        name = f"{name}-store"
    field = f"resources.{name}"
    if name not in reading.resources:
        reading.resources[name] = {"type": technology.name}
        if term:
            reading.decide(f"{field}.type", technology.name, term)
        else:
            reason = f'No datastore was named. Say "no {technology.role}" to go without.'
            reading.decisions.add(f"{field}.type", technology.name, "default", reason)
    if entry and term and (version := reading.version_after(term)):
        major = version[1].partition(".")[0]
        if major in entry.versions and reading.resources[name].setdefault("version", major) == major:
            reading.decide(f"{field}.version", major, (term.start, version.end()))
        else:
            running = entry.versions[reading.resources[name].get("version", entry.default_version)].image
            reading.cannot(f"{technology.name} {version[1]}", f"{running} runs in its place.")
    return name
