"""`./idp preview` on Cloud Run, with the real Terraform and provider, against stand-ins for Google and gcloud."""

import json
import re
import shutil

import pytest

from tests.support.cloud_run import names_in
from tests.support.cloud_run_previews import LOOKS_LIKE_A_NUMBER, ROOT, SPEC, checkout
from tests.support.gcloud import COMMIT, google_cloud
from tests.support.platforms import build
from tests.support.terraform import init, terraform

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def envelope():
    return build(spec=SPEC)


@pytest.fixture(scope="module")
def named(envelope):
    return names_in(envelope, "staging")


@pytest.fixture(scope="module")
def cloud(named, tmp_path_factory):
    """Has all that the bootstrap, the user and the environment's own root would have made."""
    with google_cloud(tmp_path_factory.mktemp("bin")) as gcloud:
        gcloud.make_bucket(named.state_bucket)
        gcloud.google.things["projects/shop-staging/secrets/shop_staging_STRIPE_KEY"] = {}
        gcloud.shared = set(gcloud.google.things)
        gcloud.answers |= {
            "artifacts repositories list": f"{named.preview_repository}\n{named.mirror('quay.io')}",
            "compute networks subnets list": named.preview_network,
            "services list": "\n".join(
                f"{api}.googleapis.com"
                for api in ("compute", "monitoring", "pubsub", "redis", "secretmanager", "sqladmin", "workloadidentity")
            ),
            "secrets list": "shop_staging_STRIPE_KEY",
            "secrets versions describe": "ENABLED",
        }
        yield gcloud


def listed(cloud, root):
    return {each["number"]: each for each in json.loads(cloud.idp(root, "preview", "list", "--json").stdout)}


def numbers_in(value):
    return set(re.findall(r"\bpr(\d+)-", json.dumps(value)))


def assert_nothing_is_left(cloud, named, root):
    assert set(cloud.google.things) == cloud.shared
    assert not numbers_in(cloud.google.policies)
    assert cloud.objects(named.state_bucket) == []
    assert [path.name for path in (root / ROOT).parent.iterdir()] == ["staging"]
    assert not list(root.rglob(".terraform*"))


@slow
def test_a_preview_is_made_listed_and_removed_by_a_checkout_that_lacks_its_service(cloud, envelope, named, tmp_path):
    root = checkout(envelope, tmp_path)
    printed = cloud.idp(root, "preview", "up", "7", "proxy").stdout
    (service,) = cloud.google.find("/services/")
    name = service["name"].rpartition("/")[2]
    assert name.startswith("pr7-proxy-")
    assert f"gcloud run services proxy {name} --region=europe-west1 --project=shop-staging\n" in printed
    assert service["template"]["containers"][0]["image"].endswith(f"/{named.mirror('quay.io')}/acme/proxy:1.2.3")
    assert listed(cloud, root)[7]["services"] == ["proxy"]

    (root / ROOT / "service-proxy.tf").unlink()
    shutil.rmtree(root / "deploy/terraform/modules")
    cloud.idp(root, "preview", "down", "7")
    assert listed(cloud, root) == {}
    assert_nothing_is_left(cloud, named, root)


@pytest.mark.catalog
def test_two_previews_have_nothing_in_common_and_leave_nothing_behind(cloud, envelope, named, tmp_path):
    root, google = checkout(envelope, tmp_path / "platform"), cloud.google
    beside = checkout(envelope, tmp_path / "beside") / "deploy/terraform/environments/staging"
    init(beside, local_state=True)
    terraform(beside, "apply", "-auto-approve", "-target=module.previews_network", env=cloud.env)
    cloud.shared = set(google.things)
    cloud.idp(root, "preview", "up", "1", "orders", "indexer", "report")
    cloud.idp(root, "preview", "up", "9999999", "orders")
    assert listed(cloud, root)[1]["addresses"]["orders"] == cloud.url

    own = {path: thing for path, thing in google.things.items() if path not in cloud.shared}
    for path, thing in own.items():
        assert len(numbers_in(path)) == 1, path
        assert numbers_in([thing, google.policies.get(path)]) <= numbers_in(path), path
    assert {path for path, policy in google.policies.items() if len(numbers_in(policy)) > 1} == {
        "projects/shop-staging/secrets/shop_staging_STRIPE_KEY"
    }
    accounts = set(re.findall(r"serviceAccount:([\w-]+)@shop", json.dumps(google.policies)))
    assert {account for account in accounts if not numbers_in(account)} == {named.previewer}
    assert "projects/shop-staging" not in google.policies
    everything = json.dumps([own, google.policies])
    others = ["shop-prod", "production", named.shared("network"), *map(named.datastore, ("db", "cache"))]
    assert [name for name in others if re.search(rf"(?<!\d-){name}", everything)] == []
    assert set(re.findall(r'"(shop_staging_\w+)', everything)) == {"shop_staging_STRIPE_KEY"}

    rules = google.find(r"/firewalls/pr\d")
    assert [rule["targetTags"] for rule in rules] == [[rule["name"]] for rule in rules]
    assert {rule["network"].rpartition("/")[2] for rule in rules} == {named.preview_network}
    for number in ("1", "9999999"):
        (orders,), (billing,) = (google.find(f"/services/pr{number}-{name}-") for name in ("orders", "billing"))
        (interface,) = orders["template"]["vpcAccess"]["networkInterfaces"]
        assert interface["tags"] == [rule["name"] for rule in rules if rule["name"].startswith(f"pr{number}-db-")]
        assert orders["template"]["scaling"]["maxInstanceCount"] == 1
        assert orders["template"]["labels"]["idp-commit"] == COMMIT
        variables = {each["name"]: each.get("value") for each in orders["template"]["containers"][0]["env"]}
        assert variables["NOTE"] == LOOKS_LIKE_A_NUMBER
        assert variables["BILLING_URL"].startswith(f"https://{billing['name'].rpartition('/')[2]}-")
        (invokers,) = (b["members"] for b in google.policies[billing["name"]]["bindings"] if "invoker" in b["role"])
        assert {member.partition(":")[2] for member in invokers} == {
            orders["template"]["serviceAccount"],
            named.address(named.previewer),
        }
        (pool,) = google.find(f"/workerPools/pr{number}-")
        assert pool["scaling"]["manualInstanceCount"] == 1
        assert pool["template"]["containers"][0]["command"] == ["work", LOOKS_LIKE_A_NUMBER]

    for bucket in google.find("^b/"):
        google.objects[bucket["name"]] = {"invoice.pdf"}
    password = google.secret("shop-staging", "pr1-shop_staging_DB_CONNECTION_URL")
    cloud.idp(root, "preview", "up", "1", "report", digest="b")
    assert google.secret("shop-staging", "pr1-shop_staging_DB_CONNECTION_URL") == password
    assert not google.find("pr1-(orders|billing|cache|uploads)")
    assert "b" * 64 in json.dumps(google.find("^projects/.*/jobs/pr1-report"))

    record = f"gs://{named.state_bucket}/previews/pr-1/preview.json"
    cloud.call(["storage", "cp", "-", record], json.dumps(listed(cloud, root)[1] | {"expires": "2020"}) + "\n")
    assert "Removed the preview 1." in cloud.idp(root, "preview", "prune").stdout
    assert numbers_in(list(google.things)) == {"9999999"}
    cloud.idp(root, "preview", "down", "9999999")
    assert_nothing_is_left(cloud, named, root)


@pytest.mark.catalog
def test_a_preview_that_fails_halfway_is_listed_and_can_be_removed(cloud, envelope, named, tmp_path, monkeypatch):
    root = checkout(envelope, tmp_path)
    monkeypatch.setattr(cloud.google, "refused", "/services$")
    cloud.idp(root, "preview", "up", "3", "proxy", code=1)
    assert cloud.google.find("/serviceAccounts/pr3-")
    assert listed(cloud, root)[3]["addresses"] == {}
    cloud.idp(root, "preview", "down", "3")
    assert_nothing_is_left(cloud, named, root)


@slow
@pytest.mark.parametrize(
    ("lacking", "service", "says"),
    [
        ("storage buckets list", "orders", "./idp bootstrap staging"),
        ("artifacts repositories list", "orders", "./idp bootstrap staging"),
        ("compute networks subnets list", "report", "./idp provision staging  # It adds the network previews-"),
        ("services list", "indexer", "the API pubsub"),
        ("secrets list", "orders", "./idp secret set staging STRIPE_KEY"),
    ],
)
def test_what_must_come_first_is_named_before_anything_is_made(cloud, envelope, tmp_path, lacking, service, says):
    root, before = checkout(envelope, tmp_path), len(cloud.calls)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(cloud.answers, lacking, "")
        for words in (("init",), ("up", "5", service)):
            assert says in cloud.idp(root, "preview", *words, code=1).stderr
    assert not [words for words in cloud.calls[before:] if {"cp", "configure-docker"} & set(words)]
    assert "has all that previews need" in cloud.idp(root, "preview", "init").stdout
