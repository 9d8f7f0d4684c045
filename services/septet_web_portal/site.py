"""`portal/site/`: pages that are complete as plain files, and scripts that ship unchanged."""

from pathlib import Path, PurePosixPath

from septet_catalog import Catalog
from septet_catalog.provisioning import provisioner_of
from septet_policy.rules import RULES
from septet_policy.verdict import all_findings
from septet_schemas import facts, names
from septet_schemas.conventions import RUNBOOKS_DIR
from septet_schemas.decisions import by_service
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import Decision
from septet_spec.settable import how_to_set
from septet_web_portal.alerts import alerts_by_member
from septet_web_portal.documents import as_html, digest
from septet_web_portal.members import checks_by_rule, members_of, members_script, users_by_release

SCRIPTS = Path(__file__).with_name("scripts")


def render_site(
    catalog: Catalog,
    envelope: Envelope,
    pages: list[str],
    lifecycles: dict[str, str],
    decisions: dict[str, list[Decision]],
) -> dict[str, str]:
    """Returns the site's files by path. So that git can merge them, a member's page holds only its own data.

    In a shared page each member has lines of its own, of which the first and the last never change.
    """
    platform, members = envelope.architecture, members_of(catalog, envelope)
    security = envelope.facts(facts.SecurityFacts)
    alerts = alerts_by_member(catalog, envelope)
    markdown = {PurePosixPath(file.path): file.content for file in envelope.files if file.path.endswith(".md")}
    runbooks = {path: f"runbooks/{path.stem}.html" for path in markdown if path.match(f"{RUNBOOKS_DIR}/*")}
    documents = runbooks | {
        path: "documents/threat-model.html" for path in markdown if path.match(security.threat_model)
    }
    # ./idp keeps local secrets out of every build context.
    contexts = {service.context for service in platform.services.values() if not service.image}
    is_outside = not contexts.isdisjoint([".", platform.layout.folder])
    values = {
        "env_file": f"~/.local/state/septet/{platform.name}/.env" if is_outside else platform.layout.place(".env"),
        "platform": platform,
        "members": members,
        "names": names,
        "catalog": catalog,
        "infrastructure": envelope.facts(facts.InfrastructureFacts),
        "policy": security.policy,
        "rules": RULES,
        "findings": all_findings(envelope),
        "cicd": envelope.facts(facts.CicdFacts),
        "observability": envelope.facts(facts.ObservabilityFacts),
        "commands": envelope.facts(facts.DevexFacts).commands,
        "decisions": decisions,
        "decisions_by_service": {agent: by_service(made, platform.services) for agent, made in decisions.items()},
        "settable": {d.field: how_to_set(d, platform) for made in decisions.values() for d in made},
        "alerts_by_member": alerts,
        "lifecycles": lifecycles,
        "products": _products(catalog, platform),
        "cloud_products": _cloud_products(catalog, platform),
        "smallest_disks": _smallest_disks(catalog, platform),
        "runbooks": {path.stem for path in runbooks},
        # Only overrides use these two.
        "checks_by_rule": checks_by_rule(members.values()),
        "users_by_release": users_by_release(members.values()),
    }

    def render(page: str, root: str, **own: object) -> str:
        return catalog.templates("web-portal").render(f"{page}.html.j2", page=page, root=root, **values, **own)

    site = {f"{page}.html": render(page, "") for page in pages}
    site["404.html"] = render("404", "/")  # It is shown at addresses of any depth.
    for name, service in platform.services.items():
        site[members[name].page] = render("service", "../", member=members[name], service=service)
    for name, resource in platform.resources.items():
        site[members[name].page] = render("resource", "../", member=members[name], resource=resource)
    links = {path.name: f"../{page}" for path, page in documents.items()}
    paragraphs: dict[str, str] = {}
    for path, page in documents.items():
        member = members.get(path.stem) if path in runbooks else None
        title = markdown[path].partition("\n")[0].lstrip("# ")
        html = as_html(markdown[path], links, paragraphs)
        file = f"{RUNBOOKS_DIR}/{path.name}" if path in runbooks else security.threat_model
        source = {"source": str(path), "file": file, "digest": digest(markdown[path])}
        site[page] = render("document", "../", member=member, title=title, html=html, **source)
    site["style.css"] = catalog.templates("web-portal").render("style.css")
    site["scripts/members.js"] = members_script(members.values(), platform, alerts)
    return site | {f"scripts/{path.name}": path.read_text(encoding="utf-8") for path in sorted(SCRIPTS.glob("*.js"))}


def _products(catalog: Catalog, platform: facts.ArchitectFacts) -> dict[str, dict[str, str]]:
    """Says, by target and then by resource type, what a provisioner makes there."""
    types = {resource.type for resource in platform.resources.values()}
    return {
        target: {kind: maker.title for kind in sorted(types) if (maker := catalog.provisioner(kind, target))}
        for target in platform.targets_in_use
    }


def _cloud_products(catalog: Catalog, platform: facts.ArchitectFacts) -> dict[tuple[str, str, str], str]:
    """Says what a cloud makes beside a target, by cloud, target and resource type."""
    placed = (item for environment in platform.environments.values() for item in environment.resources.items())
    keys = {
        (p.cloud, target, platform.resources[name].type) for target, own in placed for name, p in own.items() if p.cloud
    }
    return {
        (cloud, target, kind): maker.title
        for cloud, target, kind in keys
        if (maker := catalog.cloud(cloud).provisioner(kind, target))
    }


def _smallest_disks(catalog: Catalog, platform: facts.ArchitectFacts) -> dict[tuple[str, str, str], int]:
    """Gives the smallest disk that a cloud makes, in GB, by environment, target and resource."""
    return {
        (environment.name, target, name): maker.smallest_disk_gb
        for environment in platform.environments.values()
        for target, placements in environment.resources.items()
        for name, placement in placements.items()
        if (maker := provisioner_of(catalog, platform.resources[name].type, target, placement))
    }
