"""Findings for what the spec relaxes in the local stack. None of it is deployed, so none of them blocks."""

from collections.abc import Iterator

from septet_schemas.conventions import SPEC_FILE
from septet_schemas.facts import ArchitectFacts
from septet_schemas.outputs import Finding


def local_findings(platform: ArchitectFacts) -> Iterator[Finding]:
    for name, service in platform.services.items():
        if not service.is_hardened_locally:
            message = "locally it runs as its image's own user, and can write to its root file system"
            fix = (
                f"A deployment runs it as the user {service.user} with a read-only root. Remove `local.hardened`, "
                "run `./idp up`, and add the `user` and `writable` that it then asks for."
            )
            yield _finding("local-not-hardened", f"services.{name}.local.hardened", message, fix)
        if service.local and service.local.localhost:
            message = "its code expects localhost, which only the local stack provides"
            fix = "Read the address from a variable, name that under `connect`, and remove `local.localhost`."
            yield _finding("local-fixed-address", f"services.{name}.local.localhost", message, fix)
    for name, resource in platform.local_resources.items():
        if resource.local and resource.local.hosts:
            message = f"code expects it at {', '.join(resource.local.hosts)}, which only the local stack provides"
            fix = "Read the host from a variable, name that under `connect`, and remove `local.hosts`."
            yield _finding("local-fixed-address", f"resources.{name}.local.hosts", message, fix)
        if resource.fixed_password is not None:
            message = "the local server has " + ("a known password" if resource.fixed_password else "no password")
            fix = (
                "A deployed one gets a random password. Read the login from variables, name those under `connect`, "
                "and remove `local.password`."
            )
            yield _finding("local-fixed-login", f"resources.{name}.local.password", message, fix)


def _finding(rule: str, subject: str, message: str, fix: str) -> Finding:
    return Finding(rule=rule, severity="low", path=SPEC_FILE, subject=subject, message=message, fix=fix)
