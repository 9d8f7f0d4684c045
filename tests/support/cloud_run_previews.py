"""A platform with one of everything that previews on Cloud Run treat differently."""

from tests.support.cloud_run import TEXT
from tests.support.platforms import write

ROOT = "deploy/terraform/previews/staging"
LOOKS_LIKE_A_NUMBER = f"{TEXT} pr${{var.number}}- {{number}}"
SPEC = {
    "name": "shop",
    "targets": ["cloud-run"],
    "previews": {},
    "environments": {
        "staging": {"project": "shop-staging", "region": "europe-west1", "domain": "staging.example.com"},
        "production": {"project": "shop-prod", "region": "europe-west1"},
    },
    "services": {
        "orders": {
            "public": True,
            "uses": ["db", "uploads"],
            "calls": ["billing"],
            "secrets": ["STRIPE_KEY"],
            "migrate": ["migrate"],
            "env": {"NOTE": LOOKS_LIKE_A_NUMBER},
            "cloud_roles": ["roles/bigquery.jobUser"],
            "processes": {"worker": {"command": ["work", LOOKS_LIKE_A_NUMBER], "replicas": 3}},
            "replicas": {"min": 2, "max": 5},
        },
        "billing": {"uses": ["cache", "events"], "files": {"rules.json": "/etc/shop/rules.json"}},
        "indexer": {"kind": "worker", "uses": ["events"]},
        "report": {"kind": "job", "schedule": "0 4 * * 1", "uses": ["db"]},
        "proxy": {"image": "quay.io/acme/proxy:1.2.3", "port": 8080, "health_path": "/up"},
        "mailer": {"uses": ["queue"]},
        "newsletter": {"calls": ["mailer"]},
    },
    "resources": {
        "db": {"type": "postgres"},
        "cache": {"type": "redis"},
        "uploads": {"type": "bucket"},
        "events": {"type": "pubsub"},
        "queue": {"type": "rabbitmq"},
    },
}


def checkout(envelope, folder):
    folder.mkdir(exist_ok=True)
    (folder / "rules.json").write_text("{}")
    return write(envelope, folder)
