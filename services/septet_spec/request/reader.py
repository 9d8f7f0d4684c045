"""Reads a request as edits of an empty spec, each with the words behind it."""

from septet_catalog import Catalog, Technology
from septet_policy.redaction import mask_random_words
from septet_schemas.names import valid_name
from septet_spec.editing.edits import AddService, AddTarget, Set
from septet_spec.request.calls import add_calls
from septet_spec.request.delivery import read_delivery
from septet_spec.request.figures import Figures
from septet_spec.request.intent import asks_for_a_platform
from septet_spec.request.lexicon import vocabulary
from septet_spec.request.phrases import read_signs
from septet_spec.request.questions import Questions
from septet_spec.request.reading import Reading
from septet_spec.request.resources import add_resources
from septet_spec.request.service_edits import add_services
from septet_spec.request.services import Service, Services
from septet_spec.request.terms import PLAIN, Term, tagged

# Words with only these tags say something that no rule has used.
_REPORTED_IF_UNREAD = PLAIN | {"ambiguous", "idioms", "numbers", "quoted", "public", "regulated", "calls", "headless"}
_REPORTED_IF_UNREAD |= {"exposed", "consumes", "flows", "programs", "periods", "times", "timely", "compares"}


def read_request(catalog: Catalog, text: str, questions: Questions | None = None) -> Reading:
    reading = Reading(catalog, text, questions or Questions())
    if not reading.terms:
        return reading
    for cue in tagged(reading.terms, "called"):
        if cue.previous.has("whole") and (name := valid_name(cue.next.written)):
            reading.edits.append(Set(field="name", value=name, quote=reading.quote(cue.next)))
    services = Services(read_signs(reading))
    reading.is_request = asks_for_a_platform(reading.terms, len(services.found))
    kept = add_services(reading, services)
    add_resources(reading, services, kept)
    add_calls(reading, services, kept)
    read_delivery(reading)
    Figures(reading, services, kept).read()
    _note_unsupported(reading, kept)
    _note_unused(reading)
    return reading


def _note_unsupported(reading: Reading, kept: list[Service]) -> None:
    catalog = reading.catalog
    queues = {service.queue.phrase for service in kept if service.queue}
    for language in catalog.runtimes.values():
        for name, queue in language.task_queues.items():
            if name not in queues and any(term.phrase == name and not term.denied for term in reading.terms):
                reason = (
                    f"{queue.title} is set up only in a {language.title} web service, whose source its worker shares."
                )
                reading.mark_unsupported(name, reason)
    targets = {edit.target for edit in reading.edits if isinstance(edit, AddTarget)}
    for _, tool in reading.wanted("tools"):
        if tool.name not in queues and targets.isdisjoint(catalog.known_as(tool).within):
            reading.mark_unsupported(tool.name, f"Septet does not set up {tool.title}.")
    for term, technology in reading.wanted("runtimes", "frameworks"):
        runtime, framework = catalog.runtimes.get(technology.name), catalog.frameworks.get(technology.name)
        if (version := reading.version_after(term)) and (runtime or framework):
            ours = runtime.version if runtime else next(iter(framework.packages.values()), "") if framework else ""
            if not f"{ours}.".startswith(f"{version[1]}."):
                instead = f"{technology.title} {ours}" if runtime else f"the catalog's version of {technology.title}"
                reading.mark_unsupported(f"{technology.name} {version[1]}", f"The starter is for {instead}.")
    _note_plain_resources(reading)
    for term in (term for term in reading.terms if term.denied):
        if term.has("features") or (term.technology in reading.denied and term.technology.is_local):
            reading.mark_unsupported(f"no {term.phrase}", "Every platform has this; it cannot be left out.")


def _note_plain_resources(reading: Reading) -> None:
    """Reports a hosted product or an extension that was read as the plain type of resource."""
    hosted, extensions = vocabulary()["hosted"], vocabulary()["extensions"]
    terms = [term for term, _ in reading.wanted("resources")] + tagged(reading.terms, "roles")
    names = {edit.value for edit in reading.edits if isinstance(edit, Set) and edit.field == "name"}
    names |= {edit.name for edit in reading.edits if isinstance(edit, AddService)}
    for word in (word for term in terms if not term.denied for word in term.phrase.split() if word not in names):
        if word in hosted:
            reason = f"Septet does not set up {hosted[word]}. To use yours, set the resource's `url_from`."
            reading.mark_unsupported(word, reason)
        elif word in extensions:
            reason = f"Septet does not install {extensions[word]}. Give the resource an `image` that has it."
            reading.mark_unsupported(word, reason)


def _note_unused(reading: Reading) -> None:
    """Records what was taken as refused and the words that no rule used, so that a misreading shows."""
    reading.not_wanted = list(dict.fromkeys(term.written for term in reading.terms if term.denied))
    # A technology that is named twice was used, wherever that was.
    used = {term.technology for term in reading.terms if term.start in reading.understood or term.denied}
    known = {name for found in used if found for name in (found.name, found.runtime, found.role)}
    known |= {item.name for item in reading.unsupported} | {reading.catalog.defaults.target}

    def is_unused(technology: Technology) -> bool:
        names = (technology.name, *reading.catalog.known_as(technology).within)
        return known.isdisjoint(names) and technology.role != "cloud"

    runs: list[list[Term]] = [[]]
    for term in reading.terms:
        is_idle = is_unused(term.technology) if term.technology else term.kind
        if term.start in reading.understood or term.denied or not term.phrase.strip("./-")[:1].isalnum():
            runs.append([])
        elif is_idle or term.key("schedules") or (term.has_only(_REPORTED_IF_UNREAD) and not term.technology):
            runs[-1].append(term)
        elif term.is_mention or term.has("platform", "strong", "plurals"):
            runs.append([])
    # The words are written to files, and one could be a secret that redaction missed.
    words = (mask_random_words(reading.text[terms[0].start : terms[-1].end]) for terms in runs if terms)
    reading.unread = list(dict.fromkeys(words))
