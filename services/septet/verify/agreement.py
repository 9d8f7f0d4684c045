"""Whether the files agree with one another, which no single tool can see."""

import json
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from posixpath import dirname, join
from typing import Any

from septet.verify.checkout import Checkout
from septet_core.policy import dockerfile
from septet_core.policy.nodes import Node
from septet_core.policy.scan import WORKFLOWS
from septet_core.spec.service_checks import PORT_VARIABLE
from septet_schemas.conventions import IDP_SOURCE_DIR, PROMETHEUS_CONFIG, SPEC_FILE

Problems = Iterator[str]

IDP_DATA = f"{IDP_SOURCE_DIR}/platform.json"
# A read that fails when the variable is unset: the starter's own, and Python's.
_REQUIRED_VARIABLE = re.compile(r"""(?:\b_setting\(|\benviron\[)\s*["'](\w+)["']\s*[)\]](?!\s*=[^=])""")
_ADDRESS = re.compile(r"://(?:[^\s/]*@)?([a-z][a-z0-9-]*):(\d+)")
_METRIC = re.compile(r"([A-Za-z_:][\w:]*)\{")
_QUERY = re.compile(r'"expr":\s*"((?:[^"\\]|\\.)*)"')
# Prometheus and its client libraries give these unasked.
_BUILT_IN_METRIC = re.compile(r"up|ALERTS|(?:process|python|scrape|prometheus)_\w+")


def check_service_names(checkout: Checkout) -> Problems:
    platform, containers = checkout.planned.architecture, checkout.containers
    yield from (f"{path} is missing" for path in checkout.compose_files if path not in checkout.texts)
    for name in (*platform.services, *platform.resources, *platform.tools):
        if name not in containers:
            yield f"{SPEC_FILE} calls for {name}, and no Compose file has it"
    for container in containers.values():
        needs = container.node["depends_on"]
        for name in {*needs.fields, *(item.text for item in needs.items)} - containers.keys():
            yield f"{container.place(needs)}: {container.name} waits for {name}, which does not exist"
    built = {name for name, container in containers.items() if container.context} - platform.tools.keys()
    known = _idp_data(checkout).get("services", {})
    for path in checkout.matching(WORKFLOWS):
        for name in re.findall(r"\./idp (?:lint|test|build|scan) ([\w][\w-]*)", checkout.texts[path]):
            if name not in built or name not in known:
                yield f"{path}: runs ./idp for {name}, which is not a service"


def check_ports(checkout: Checkout) -> Problems:
    published: dict[str, str] = {}
    for name, container in checkout.containers.items():
        port = _port_of(checkout, name)
        # A container may listen on more than one, so one of each kind must be the right one.
        targets = []
        for mapping in container.node["ports"].items:
            *front, target = (mapping.text or f"{mapping['published'].text}:{mapping['target'].text}").rsplit(":", 2)
            targets.append(target.partition("/")[0])
            if front and front[-1] and published.setdefault(front[-1], name) != name:
                yield f"{container.place(mapping)}: {published[front[-1]]} has the host's port {front[-1]} too"
        check = container.node["healthcheck"]["test"]
        probed = re.findall(r"(?:127\.0\.0\.1|localhost):(\d+)", " ".join([check.text, *(i.text for i in check.items)]))
        instructions = dockerfile.parse(checkout.texts.get(container.dockerfile or "", ""))
        exposed = [word.partition("/")[0] for line in instructions if line.keyword == "EXPOSE" for word in line.words]
        claims = {
            f"{container.place(container.node['ports'])}: publishes": targets,
            f"{container.place(check)}: probes": probed,
            f"{container.dockerfile}: exposes": exposed,
        }
        for claim, ports in claims.items():
            if port and ports and all(map(str.isdigit, ports)) and port not in ports:
                yield f"{claim} port {ports[0]}, and {name} listens on {port}"


def check_variables(checkout: Checkout) -> Problems:
    for name, container in checkout.containers.items():
        environment = container.environment
        for variable, (value, node) in environment.items():
            for host, port in _ADDRESS.findall(value):
                yield from _check_address(checkout, f"{container.place(node)}: {variable}", host, port)
        if container.node["env_file"]:
            continue  # That file may set anything.
        built_in = checkout.texts.get(container.dockerfile or "", "")
        for path, text in checkout.source_of(container).items():
            for variable in _REQUIRED_VARIABLE.findall(text):
                if variable not in environment and f"{variable}=" not in built_in:
                    yield f"{path}: needs {variable}, which {container.file} does not give {name}"


def check_secrets(checkout: Checkout) -> Problems:
    data = _idp_data(checkout)
    supplied = {*data.get("passwords", {}), *data.get("secrets", [])}
    for path in checkout.compose_files:
        for node in checkout.document(path).walk():
            for braced, bare in re.findall(r"\$\{(\w+)\}|\$(\w+)", node.text.replace("$$", "")):
                if (variable := braced or bare) not in supplied:
                    yield f"{path}:{node.line}: nothing puts {variable} in .env; list it under a service's `secrets`"


def check_mounted_paths(checkout: Checkout) -> Problems:
    for container in checkout.containers.values():
        volumes = container.node["volumes"].items
        sources = [(volume["source"].text or volume.text.partition(":")[0], volume) for volume in volumes]
        paths = [(container.resolve(source), node) for source, node in sources if source.startswith(".")]
        paths += [(container.dockerfile, container.node["build"])] if container.dockerfile else []
        for path, node in paths:
            if "$" not in path and not (checkout.folder / path).exists():
                yield f"{container.place(node)}: {path} does not exist"


def check_scrape_targets(checkout: Checkout) -> Problems:
    scraped = set()
    for job in checkout.document(PROMETHEUS_CONFIG)["scrape_configs"].items:
        for target in (target for group in job["static_configs"].items for target in group["targets"].items):
            host, _, port = target.text.rpartition(":")
            scraped.add(host)
            if "." not in host:
                yield from _check_address(checkout, f"{PROMETHEUS_CONFIG}:{target.line}: the target", host, port)
    for name in checkout.planned.architecture.services:
        if name not in scraped:
            yield f"{PROMETHEUS_CONFIG}: does not scrape {name}, so its alerts cannot fire"


def check_metric_names(checkout: Checkout) -> Problems:
    jobs = {job["job_name"].text for job in checkout.document(PROMETHEUS_CONFIG)["scrape_configs"].items}
    rules = list(_rules(checkout))
    recorded = {(rule["record"].text, rule["labels"]["job"].text) for _, rule in rules}
    queries = [(f"{path}:{rule.line}", rule["expr"].text) for path, rule in rules]
    for path in checkout.matching(rf"^{dirname(PROMETHEUS_CONFIG)}/dashboards/.*\.json$"):
        queries += [(path, query.replace('\\"', '"')) for query in _QUERY.findall(checkout.texts[path])]
    sources = {name: "".join(checkout.source_of(c).values()) for name, c in checkout.containers.items() if c.context}
    for place, query in queries:
        for job in re.findall(r'\bjob="([^"$]+)"', query):
            if job not in jobs:
                yield f"{place}: asks for the job {job}, which Prometheus does not scrape"
            for metric in _METRIC.findall(query):
                if ":" in metric and not recorded & {(metric, job), (metric, "")}:
                    yield f"{place}: no rule records {metric} for {job}"
                elif ":" not in metric and job in sources and not _is_exposed(metric, sources[job]):
                    yield f"{place}: the source of {job} does not define {metric}"


def check_runbook_links(checkout: Checkout) -> Problems:
    for path, rule in _rules(checkout):
        link = rule["annotations"]["runbook"]
        file, _, anchor = link.text.partition("#")
        if not file or "://" in file:
            continue
        headings = re.findall(r"^#+ (.+)$", checkout.texts.get(file, ""), re.MULTILINE)
        if file not in checkout.texts:
            yield f"{path}:{link.line}: the runbook {file} does not exist"
        elif anchor and anchor not in (re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings):
            yield f"{path}:{link.line}: {file} has no section for {rule['alert'].text}"


def _is_exposed(metric: str, source: str) -> bool:
    family = re.sub(r"_(?:bucket|count|sum|total)$", "", metric)
    return bool(_BUILT_IN_METRIC.fullmatch(metric) or re.search(rf"""["']{family}(?:_total)?["']""", source))


def _port_of(checkout: Checkout, name: str) -> str | None:
    platform = checkout.planned.architecture
    if (given := checkout.containers[name].environment.get(PORT_VARIABLE)) and given[0].isdigit():
        return given[0]
    planned = platform.resources.get(name) or platform.tools.get(name) or platform.services.get(name)
    return str(planned.port) if planned else None


def _check_address(checkout: Checkout, what: str, host: str, port: str) -> Problems:
    if host == "localhost":
        return
    if host not in checkout.containers:
        yield f"{what} points at {host}, which is not a container"
    elif (listening := _port_of(checkout, host)) not in (None, port):
        yield f"{what} points at port {port}, and {host} listens on {listening}"


def _rules(checkout: Checkout) -> Iterator[tuple[str, Node]]:
    """Those that Prometheus loads."""
    patterns = [
        join(dirname(PROMETHEUS_CONFIG), item.text) for item in checkout.document(PROMETHEUS_CONFIG)["rule_files"].items
    ]
    for path in (path for path in checkout.texts if any(fnmatch(path, pattern) for pattern in patterns)):
        for group in checkout.document(path)["groups"].items:
            yield from ((path, rule) for rule in group["rules"].items)


def _idp_data(checkout: Checkout) -> dict[str, Any]:
    try:
        return dict(json.loads(checkout.texts.get(IDP_DATA, "{}")))
    except (ValueError, TypeError):
        return {}


CHECKS: dict[str, Callable[[Checkout], Problems]] = {
    "service names": check_service_names,
    "ports": check_ports,
    "variables": check_variables,
    "secrets": check_secrets,
    "mounted paths": check_mounted_paths,
    "scrape targets": check_scrape_targets,
    "metric names": check_metric_names,
    "runbook links": check_runbook_links,
}
