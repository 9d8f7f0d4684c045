"""From a request's words to a spec, with the words that each choice rests on."""

import re

from septet_core.catalog import load_catalog
from septet_core.names import valid_name
from septet_core.redaction import mask_odd_words
from septet_platform_architect.request.reading import SENTENCE_END, Reading
from septet_platform_architect.request.resources import read_resources
from septet_platform_architect.request.services import read_services
from septet_platform_architect.request.words import Term, is_mention

_PERCENTAGE = re.compile(r"\b(9[5-9](?:[.,]\d{1,3})?) ?%(?: (?:availability|uptime|disponibilidad))?")
_AVAILABILITY = re.compile(r"availab|uptime|\bup\b|\bslo|\bsla\b|disponib", re.IGNORECASE)


def read_request(text: str) -> Reading:
    reading = Reading(text)
    if reading.platform:
        reading.spec["name"] = reading.platform.name
        reading.decide("name", valid_name(reading.platform.name), reading.platform.name_span)
    read_services(reading)
    read_resources(reading)
    _read_delivery(reading)
    _read_availability(reading)
    _note_what_cannot_be_done(reading)
    _note_what_was_not_used(reading)
    return reading


def _read_delivery(reading: Reading) -> None:
    if targets := reading.wanted("targets"):
        reading.spec["targets"] = list(dict.fromkeys(technology.name for _, technology in targets))
        for term, technology in targets:
            if technology.supported:
                reading.decide("targets", [technology.name], term)
    for term, technology in reading.wanted("ci_systems"):
        if reading.spec.setdefault("ci", technology.name) == technology.name:
            reading.decide("ci", technology.name, term)
        else:
            reading.cannot(technology.name, f"A platform has one CI system, and {technology.title} came second.")


def _read_availability(reading: Reading) -> None:
    """A figure is for the services named since the last figure in its sentence, or else for all that have none."""
    since = 0
    for match in _PERCENTAGE.finditer(reading.text):
        if not _AVAILABILITY.search(reading.text, max(match.start() - 40, 0), match.end() + 40):
            continue
        before, since = SENTENCE_END.split(reading.text[since : match.start()])[-1].lower(), match.end()
        spoken_of = [name for name in reading.services if re.search(rf"\b{re.escape(name.lower())}\b", before)]
        figure = float(match[1].replace(",", "."))
        for name in spoken_of or [name for name, service in reading.services.items() if "slo" not in service]:
            reading.understood.append(match.span())
            reading.services[name]["slo"] = {"availability": figure}
            reading.decide(f"services.{valid_name(name)}.slo.availability", figure, match.span())


def _note_what_cannot_be_done(reading: Reading) -> None:
    catalog = load_catalog()
    for _, technology in reading.wanted("tools"):
        reading.cannot(technology.name, f"Septet does not set up {technology.title}.")
    for term, technology in reading.wanted("runtimes"):
        runtime = catalog.runtimes.get(technology.name)
        if (
            runtime
            and (version := reading.version_after(term))
            and not f"{runtime.version}.".startswith(f"{version[1]}.")
        ):
            reading.cannot(f"{technology.name} {version[1]}", f"The services run on {runtime.title} {runtime.version}.")
    always_there = (catalog.defaults.target, catalog.defaults.ci)
    for term in reading.terms:
        if term.denied and ("features" in term.tags or (term.technology and term.technology.name in always_there)):
            reading.cannot(f"no {term.phrase}", "Every platform has this; it cannot be left out.")


def _note_what_was_not_used(reading: Reading) -> None:
    """So that a misreading shows: what was taken as refused, and the words in which no rule found anything."""
    refused = [
        reading.text[term.start : term.end] + (f" for {owner}" if (owner := reading.owner_of(term)) else "")
        for term in reading.terms
        if term.denied and is_mention(term)
    ]
    if refused:
        reading.decisions.add(
            "task.not_wanted", list(dict.fromkeys(refused)), "default", "Read as something to leave out."
        )

    stretches: list[list[Term]] = [[]]
    services = {name.lower() for name in reading.services}
    for term in reading.terms:
        if stretches[-1] and stretches[-1][-1].clause != term.clause:
            stretches.append([])
        if is_mention(term) or reading.is_understood(term) or "platform" in term.tags:
            stretches.append([])
        elif term.tags <= {"ambiguous", "idioms", "number"} and term.phrase not in services:
            stretches[-1].append(term)
    # They are written to files, and one could be a secret that nothing else gave away.
    words = (mask_odd_words(reading.text[terms[0].start : terms[-1].end]) for terms in stretches if terms)
    reading.unread = list(dict.fromkeys(words))
    if reading.unread:
        reading.decisions.add("task.unread", list(reading.unread), "rule", "These words changed nothing.")
