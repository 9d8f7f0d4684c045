"""The datastores that a request asks for, and which services use each."""

from collections.abc import Mapping

from septet_core.catalog import Technology, load_catalog
from septet_core.names import valid_name
from septet_platform_architect.request.names import Anchor
from septet_platform_architect.request.reading import Reading
from septet_platform_architect.request.words import Term


def read_resources(reading: Reading, names: Mapping[Anchor, str]) -> None:
    def owner_of(term: Term | None) -> str | None:
        anchor = reading.segments.owner_of(term) if term and len(reading.services) > 1 else None
        return names.get(anchor) if anchor else None

    mentions = _mentions(reading, {term for term in reading.terms if owner_of(term)})
    denials = [(term, owner_of(term)) for term in reading.terms if term.denied]
    for term, technology in mentions:
        owner = owner_of(term)
        is_shared = not (term and owner) or _is_said_of_all(reading, term, technology)
        # A page in a browser keeps no data, unless the request says that it does.
        backends = [name for name, service in reading.services.items() if not _is_frontend(service)]
        is_each = term is not None and any(t.has("own") and t.sentence == term.sentence for t in reading.terms)
        for user in (backends or list(reading.services)) if is_shared or not owner else [owner]:
            if not any(by == user and _denies(denial, technology) for denial, by in denials):
                own = f"{valid_name(user)}-" if is_each and technology.role == "database" else ""
                name = _add(reading, technology, term, own)
                uses = reading.services[user].setdefault("uses", [])
                uses += [name] * (name not in uses)


def _is_frontend(service: Mapping[str, object]) -> bool:
    framework = load_catalog().find("frameworks", str(service.get("framework")))
    return framework is not None and framework.role == "frontend"


def _is_said_of_all(reading: Reading, term: Term, technology: Technology) -> bool:
    """ "a (Postgres) and b (Redis)" gives each its own. "a and b with Postgres" shares it, as any broker is shared."""
    before = reading.text[: term.start]
    if before.rfind("(") > before.rfind(")"):
        return False
    in_sentence = [
        anchor for anchor in reading.segments.services if reading.terms[anchor.first].sentence == term.sentence
    ]
    owners = {
        reading.segments.owner_of(other)
        for other in reading.terms
        if other.sentence == term.sentence
        and (other.key("roles") or (other.technology and other.technology.group == "resources"))
    }
    is_trailing = len(in_sentence) > 1 and owners <= {None, in_sentence[-1]}
    is_alone = len(reading.segments.services) < len(reading.services)
    return technology.role == "broker" or is_trailing or is_alone


def _mentions(reading: Reading, owned: set[Term]) -> list[tuple[Term | None, Technology]]:
    """With no term for one that is assumed."""
    catalog = load_catalog()
    mentions: list[tuple[Term | None, Technology]] = list(reading.wanted("resources"))
    offered = [catalog.get("resources", name) for name in reversed(catalog.resources)]
    usual = {technology.role: technology for technology in offered if technology not in reading.denied}
    refused = {term.key("roles") for term in reading.terms if term.denied and term not in owned}
    covered = {technology.role for _, technology in mentions} | refused
    covered |= {technology.role for technology in reading.denied if technology.role != "database"}
    for at, term in enumerate(reading.terms):
        # In "Redis as the queue" the role is taken, whatever Redis is usually for.
        near = [t for t in reading.terms[max(at - 4, 0) : at + 3] if t.sentence == term.sentence]
        is_explained = any(
            t.technology and t.technology.group == "resources" and t.technology.role != "database" for t in near
        )
        role = term.key("roles")
        if role in usual and role not in covered and not term.denied and not (is_explained and role != "database"):
            mentions.append((term, usual[role]))
    if mentions or "database" in refused or any(term.has("stateless") for term in reading.terms):
        return mentions
    assumed = [technology for technology in reversed(offered) if catalog.resources[technology.name].assumed]
    return [
        (None, technology)
        for technology in assumed
        if technology not in reading.denied and technology.role not in refused
    ]


def _denies(denial: Term, technology: Technology) -> bool:
    return denial.technology == technology or (denial.key("roles") or "") == technology.role


def _add(reading: Reading, technology: Technology, term: Term | None, prefix: str) -> str:
    entry = load_catalog().resources.get(technology.name)
    name = prefix + (entry.name_suffix if entry else technology.name)
    if name in map(valid_name, reading.services):
        name = f"{name}-store"
    field = f"resources.{name}"
    if name not in reading.resources:
        reading.resources[name] = {"type": technology.name}
        if term:
            reading.decide(f"{field}.type", technology.name, term)
        else:
            reason = f'No datastore was named. Say "no {technology.role}" to go without.'
            reading.decisions.add(f"{field}.type", technology.name, "default", reason)
    if entry and term and term.technology and (version := reading.version_after(term)):
        major, resource = version[1].partition(".")[0], reading.resources[name]
        if major in entry.versions and "version" not in resource:
            resource["version"] = major
            reading.decide(f"{field}.version", major, (term.start, version.end()))
        elif resource.get("version") != major:
            running = entry.versions[resource.get("version", entry.default_version)].image
            reading.cannot(f"{technology.name} {version[1]}", f"{running} runs in its place.")
    return name
