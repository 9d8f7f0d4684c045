"""What every resource type must do. Each type in the catalog gets these tests, with nothing to register."""

import json
import re
from functools import cache

import pytest
import yaml

from septet_schemas.errors import InputError
from tests.contracts.building import CATALOG, ENVIRONMENTS, build, disagreements, task_of, write
from tests.support.platforms import contents

# An external resource has no outputs of its type's, and nothing is made for it.
WITH_OUTPUTS = {kind: entry for kind, entry in CATALOG.resources.items() if not entry.is_external}
every_type = pytest.mark.parametrize("kind", WITH_OUTPUTS)
every_server = pytest.mark.parametrize("entry", CATALOG.servers.values(), ids=CATALOG.servers)


def spec_of(kind, store="store", **fields):
    """`writer` uses two of the type, `guest` one that exists already, and `bystander` none."""
    return {
        "name": "shop",
        "targets": list(ENVIRONMENTS),
        "environments": {target: {"target": target, **settings} for target, settings in ENVIRONMENTS.items()},
        "services": {
            name: {"image": "example/app:1.2.3", "uses": uses}
            for name, uses in {"writer": [store, "spare"], "guest": ["theirs"], "bystander": []}.items()
        },
        "resources": {
            store: {"type": kind, **fields},
            "spare": {"type": kind},
            "theirs": {"type": kind, "url_from": "THEIR_ADDRESS"},
        },
    }


@cache
def platform_of(kind):
    return build(spec_of(kind))


def deployed(envelope, target, service):
    """Returns the text that defines one service on one target."""
    files = contents(envelope)
    if target == CATALOG.defaults.target:
        return yaml.safe_dump(yaml.safe_load(files["compose.yaml"])["services"][service])
    owned = CATALOG.target(target).owned_paths(envelope.architecture.services[service])
    pattern = "|".join(re.escape(path).replace(r"\*", "[^/]+") for path in owned)
    return "".join(text for path, text in files.items() if re.match(pattern, path))


@every_type
@pytest.mark.parametrize("target", CATALOG.targets)
def test_its_users_get_every_output_and_nobody_else_any(kind, target):
    envelope, outputs = platform_of(kind), CATALOG.resources[kind].outputs
    writer, guest, bystander = (deployed(envelope, target, name) for name in ("writer", "guest", "bystander"))
    for output in outputs.values():
        assert [output.variable in text for text in (writer, guest, bystander)] == [True, True, False]
    assert "SPARE_URL" in writer
    assert all(f"SPARE_{name.upper()}" in writer for name in list(outputs)[1:])
    assert "THEIR_ADDRESS" in guest
    assert not re.search(r"\b(store|spare)\b", guest + bystander)


@every_type
def test_its_files_pass_the_policy_and_agree(kind, tmp_path):
    envelope = platform_of(kind)
    assert [finding for section in envelope.sections for finding in section.findings] == []
    assert disagreements(write(envelope, tmp_path)) == []


@every_type
def test_idp_takes_each_secret_of_one_that_exists_already(kind):
    data = json.loads(contents(platform_of(kind))["tools/idp_cli/platform.json"])
    wanted = {"THEIR_ADDRESS", *(f"THEIRS_CONNECTION_{name.upper()}" for name in CATALOG.resources[kind].other_outputs)}
    assert wanted <= set(data["secrets"])
    for target in ENVIRONMENTS:
        assert wanted <= set(data["environments"][target]["targets"][target]["secrets"])


@every_type
def test_a_rename_replaces_nothing_that_holds_data(kind):
    def holders(files):
        terraform = "".join(text for path, text in files.items() if "/environments/" in path)
        found = {".".join(m).replace('" "', ".") for m in re.findall(r'(?m)^(module|resource) "(.+)" \{', terraform)}
        found |= set(re.findall(r"from = (\S+)", terraform))
        manifests = (text for path, text in files.items() if path.startswith("deploy/kubernetes/"))
        objects = (item for text in manifests for item in yaml.safe_load_all(text) if "metadata" in item)
        found |= {f"{item['kind']}/{item['metadata']['name']}" for item in objects}
        return found | set(yaml.safe_load(files["compose.yaml"]).get("volumes", []))

    before, after = platform_of(kind), build(spec_of(kind, "archive", renamed_from=["store"]))
    server = CATALOG.servers.get(kind)
    if not server or server.data_dir:
        assert any("store" in name for name in holders(contents(before)))
    assert holders(contents(before)) <= holders(contents(after))


@every_type
def test_the_portal_and_backstage_show_it(kind):
    files, entry = contents(platform_of(kind)), CATALOG.resources[kind]
    assert entry.title in files["portal/site/create.html"]
    assert "None<" not in files["portal/site/resources/theirs.html"]
    assert "portal/site/resources/store.html" in files
    entities = {entity["metadata"]["name"]: entity for entity in yaml.safe_load_all(files["catalog-info.yaml"])}
    assert (entities["store"]["kind"], entities["store"]["spec"]["type"]) == ("Resource", entry.role)


@every_type
def test_a_request_gets_it_by_its_title(kind):
    platform = build(text=f"A Go API with {CATALOG.resources[kind].title}").architecture
    (service,) = platform.services.values()
    assert kind in [platform.resources[link.name].type for link in service.uses]
    assert platform.unsupported == []


@every_type
def test_it_takes_only_its_own_parameters(kind):
    others = {key for entry in CATALOG.resources.values() for key in entry.parameters}
    for key in others:
        problem = "must be" if key in CATALOG.resources[kind].parameters else "'.*' is not a known key"
        with pytest.raises(InputError, match=f"resources.store.{key}: {problem}"):
            task_of(spec_of(kind, **{key: "a $(b)"}))


@every_type
def test_each_client_has_both_its_packages_and_its_templates(kind):
    with_templates = {template.split("/")[2] for template in CATALOG.templates("devex").under(f"resources/{kind}")}
    assert with_templates == {runtime for runtime in CATALOG.runtimes if kind in CATALOG.clients_of(runtime)}


@every_server
def test_no_command_line_holds_the_password(entry):
    assert ("{password}" in entry.environment.values()) == entry.has_password
    commands = [entry.entrypoint, entry.command, entry.healthcheck, entry.shell, entry.backup, entry.restore]
    commands += [entry.remote.backup, entry.remote.restore] if entry.remote else []
    assert "{password}" not in " ".join(word for command in commands for word in command or [])


@every_server
def test_each_image_is_of_the_version_that_it_is_listed_under(entry):
    assert [entry.version_of(version.image) for version in entry.versions.values()] == list(entry.versions)


def test_the_bucket_runs_a_seaweedfs_without_the_race_at_its_start():
    """The suite runs an older release than platforms get, so no other test would notice."""
    image = build(spec_of("bucket")).architecture.resources["store"].image
    assert tuple(map(int, image.removeprefix("chrislusf/seaweedfs:").split("."))) >= (4, 21)


@pytest.mark.parametrize("field", ["name_suffix", "variable"])
def test_one_service_can_use_every_type_under_its_default_names(field):
    assert len({getattr(entry, field) for entry in WITH_OUTPUTS.values()}) == len(WITH_OUTPUTS)
