"""The requests here are model-written and model-labelled."""

import re
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import score_requests
from septet_platform_architect import planner
from septet_platform_architect.requirements import gather
from septet_schemas.decisions import Decisions
from septet_schemas.errors import InputError
from septet_schemas.facts import InfrastructureFacts, ObservabilityFacts, SecurityFacts
from septet_spec.request.reader import read_request
from tests.support.catalog import CATALOG
from tests.support.platforms import TASK, build, task_of

WORDS = re.findall(
    r"\S+",
    """no not without and or , . : ( ) -> a the two services worker job API called orders "x" Go go Flask React Rust
    MERN Postgres 16 Redis Kafka cache database k8s Jenkins GitHub from to instead actually but later public calls
    nightly approval production dev 99.9% uptime its own platform 2 frontend de en sin""",
)


def plan(text, spec=None):
    return planner.plan(CATALOG, gather(CATALOG, task_of(text, spec)), Decisions())


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        (TASK, {"api": ["db", "cache"]}),
        ("A platform for our Python services", {"api": ["db", "cache"]}),
        ("FastAPI with PostgreSQL", {"api": ["db"]}),
        ("fastpai and postgress, valkey too", {"api": ["db", "cache"]}),
        ("FastAPI, no Redis", {"api": ["db"]}),
        ("FastAPI with a cache", {"api": ["cache"]}),
        ("A FastAPI service without a database", {"api": []}),
        ("A stateless FastAPI app", {"api": []}),
        ("FastAPI with Redis instead of Postgres", {"api": ["cache"]}),
        ("FastAPI. We can't live without Redis", {"api": ["cache"]}),
        ("FastAPI with Postgres; Redis is not needed", {"api": ["db"]}),
        ("Plataforma para FastAPI con PostgreSQL, sin Redis", {"api": ["db"]}),
        ("FastAPI with Redis. Downtime is not acceptable, and we have no time", {"api": ["cache"]}),
        ("FastAPI and Postgres\n\n## Non-goals\n- Redis\n- Kafka", {"api": ["db"]}),
        ("Two FastAPI services with Redis", {"api-1": ["cache"], "api-2": ["cache"]}),
        ('FastAPI services named "user-api" and mailer, with Redis', {"user-api": ["cache"], "mailer": ["cache"]}),
        ("An orders API and a billing service with Postgres", {"orders": ["db"], "billing": ["db"]}),
        ("Services: cart (FastAPI + Redis), pay (Postgres) and mail", {"cart": ["cache"], "pay": ["db"], "mail": []}),
        ("An orders API with Postgres and a billing API without Postgres", {"orders": ["db"], "billing": []}),
        ("An orders API with no database and a billing API with Postgres", {"orders": [], "billing": ["db"]}),
        ("FastAPI without Postgres, Redis or Kafka", {"api": []}),
        ("FastAPI, no Postgres, Redis only", {"api": ["cache"]}),
        ("We have no platform and want FastAPI and Postgres", {"api": ["db"]}),
        ("FastAPI with Redis on our 3 node Docker host, no workers", {"api": ["cache"]}),
        ("A data API and an alerts service with a cache", {"data": ["cache"], "alerts": ["cache"]}),
        ("A FastAPI app that must go live soon, so we can react quickly. Postgres.", {"api": ["db"]}),
    ],
)
def test_services_and_what_they_use(text, uses):
    platform = plan(text)
    assert {name: [link.name for link in service.uses] for name, service in platform.services.items()} == uses
    assert platform.unsupported == []


@pytest.mark.parametrize(
    ("text", "unsupported"),
    [
        ("FastAPI on Nomad with NATS", {"nomad", "nats"}),
        ("FastAPI backend and a Vue frontend", {"vue"}),
        ("The gateway is in Rust and the rest is FastAPI", {"rust"}),
        ("FastAPI, CI on CircleCI, metrics to Datadog", {"circleci", "datadog"}),
        ("FastAPI; we are moving from CircleCI to GitHub Actions", set()),
        ("Next.js with React, on EKS in AWS", set()),
        ("Gin on Cloud Run with Terraform", set()),
        ("Spring Boot in Kotlin, built with Gradle", {"kotlin", "gradle"}),
        ("FastAPI with MySQL 5 and Redis 7", {"mysql 5", "redis 7"}),
        ("Three services: cart and pay", {"3 services"}),
        ("FastAPI on Python 3.9", {"python 3.9"}),
        ("FastAPI without monitoring", {"no monitoring"}),
        ("FastAPI with Aurora, on ECS", {"aurora"}),
        ("FastAPI with Aurora MySQL and MSK", {"aurora", "msk"}),
        ("FastAPI with MongoDB Atlas", {"atlas"}),
        ("Django with Postgres and PostGIS", {"postgis"}),
        ("FastAPI with Postgres, not Aurora", set()),
        ("A FastAPI service called aurora, with Postgres", set()),
        ("A platform called Aurora, with FastAPI and Postgres", set()),
        ("FastAPI with RDS and ElastiCache, on ECS", set()),
    ],
)
def test_what_cannot_be_built_is_listed(text, unsupported):
    assert {item.name for item in plan(text).unsupported} == unsupported


@pytest.mark.parametrize(
    ("text", "stacks", "unsupported"),
    [
        ("Build IDP for Go apps", {"api": "net-http"}, []),
        ("A platform for our old Django apps", {"api": "django"}, []),
        ("A FastAPI API and a worker with Redis", {"api": "fastapi", "worker": "python worker"}, []),
        ("A Go worker called mailer", {"mailer": "go worker"}, []),
        ("An orders API and a mailer worker in Java", {"orders": "spring-boot", "mailer": "java worker"}, []),
        ("Next.js frontend and a Flask backend", {"frontend": "nextjs", "backend": "flask"}, []),
        (
            "orders and billing services in Go, search in Python",
            {"orders": "net-http", "billing": "net-http", "search": "fastapi"},
            [],
        ),
        ("Python APIs, but not FastAPI", {"api": "django"}, []),
        ("Fastify services", {"api": "express"}, ["fastify"]),
        ("Gin with Celery", {"api": "gin", "worker": "go worker"}, ["celery"]),
        ("cart is a Flask API; mailer is a Go worker with no HTTP", {"cart": "flask", "mailer": "go worker"}, []),
        ("feed (Express), ranker (Python, runs hourly)", {"feed": "express", "ranker": "python job"}, []),
        ("Two Python workers, mailer and pager", {"mailer": "python worker", "pager": "python worker"}, []),
        ("Dating app. profiles (Django), presence (Gin)", {"profiles": "django", "presence": "gin"}, []),
        ('{"framework": "express", "db": "postgres"}', {"api": "express"}, []),
        ("A job board in Django, for our delivery drivers", {"api": "django"}, []),
        ("A platform for our Rails apps", {"api": "container web"}, ["ruby", "rails"]),
    ],
)
def test_each_service_gets_its_stack_and_no_other_silently(text, stacks, unsupported):
    platform = plan(text)
    assert {name: s.framework or f"{s.runtime} {s.kind}" for name, s in platform.services.items()} == stacks
    assert [item.name for item in platform.unsupported] == unsupported


@pytest.mark.parametrize("text", ["What time is it?", "Where should we go next spring?", "???"])
def test_text_that_is_no_request_gets_an_example(text):
    with pytest.raises(InputError, match=TASK):
        plan(text)


def test_words_that_changed_nothing_are_reported():
    assert plan(TASK).unread == []
    assert plan("FastAPI with canary releases, Redis and yearly audits").unread == ["canary releases", "yearly audits"]


def test_a_stack_that_is_ruled_out_is_not_the_default():
    with pytest.raises(InputError, match="rules out FastAPI"):
        plan("A platform for our services, with no Python")


def test_what_was_read_as_refused_is_shown():
    decisions = {decision.field: decision.value for decision in plan("FastAPI, no Redis or Kafka").lock.decisions}
    assert decisions["task.not_wanted"] == ["Redis", "Kafka"]


def test_an_unread_word_that_could_be_a_secret_is_not_repeated():
    assert plan("FastAPI, login x9Kq27bbTz").unread == ["login …"]


def test_a_kind_of_datastore_is_built_unless_one_of_that_kind_is_named():
    assert list(plan("FastAPI with a database and NATS").resources) == ["db"]
    assert list(plan("FastAPI with a MySQL database and a cache").resources) == ["cache", "mysql"]


def test_each_service_gets_its_own_figure():
    services = plan("An orders API at 99.9% availability and a billing API at 99.99% availability").services
    assert {name: service.slo.availability for name, service in services.items()} == {"orders": 99.9, "billing": 99.99}


def test_names_and_figures_are_read():
    platform = plan("An IDP called Shop for FastAPI with Postgres 16.4 and 99.95% availability")
    assert (platform.name, platform.resources["db"].version) == ("shop", "16")
    assert platform.services["api"].slo.availability == 99.95
    assert platform.unread == []


def test_the_spec_wins_over_the_task_and_says_so():
    platform = plan("A billing API in FastAPI with Redis", {"services": {"orders": {}}})
    assert (list(platform.services), platform.resources) == (["orders"], {})
    assert {item.name for item in platform.unsupported} == {"redis", "billing"}


def test_a_spec_with_no_services_takes_them_from_the_task():
    platform = plan("FastAPI with Redis", {"name": "shop"})
    assert (platform.name, list(platform.services), list(platform.resources)) == ("shop", ["api"], ["cache"])


def test_plain_figures_reach_the_agents_that_act_on_them():
    text = "A payments API in Go and a search API, on Cloud Run. Payments must be up 99.95% and falls under PCI; "
    envelope = build(text + "expect 2,000 requests a second; production needs approval")
    assert [m.availability for m in envelope.facts(ObservabilityFacts).services.values()] == [99.95, 99.9]
    assert envelope.facts(SecurityFacts).policy.profile == "strict"
    capacity = envelope.facts(InfrastructureFacts).capacities["production"]["payments"]
    assert capacity.max_replicas * capacity.cpus * 250 >= 2000
    assert envelope.architecture.environments["production"].approval
    assert envelope.architecture.unread == ["falls"]


@pytest.mark.parametrize(
    ("words", "schedule"),
    [
        ("a nightly job", "0 3 * * *"),
        ("a job every 15 minutes", "*/15 * * * *"),
        ("a job daily at 6:30pm", "30 18 * * *"),
    ],
)
def test_a_jobs_schedule_is_read(words, schedule):
    assert plan(f"A Flask API and {words}").services["job"].schedule == schedule


def test_who_calls_whom_and_what_is_public_is_read():
    services = plan("A public orders API and a billing API in Go. Orders calls billing.").services
    assert {name: (s.public, [link.name for link in s.calls]) for name, s in services.items()} == {
        "orders": (True, ["billing"]),
        "billing": (False, []),
    }


def test_each_decision_quotes_its_words_or_says_that_it_is_a_default():
    text = "An orders API in golang with postgress, on k8s in dev and prod, built by Jenkins"
    decisions = build(text).sections[0].decisions
    quotes = {d.field: re.findall(r'"([^"]+)"', d.reason) for d in decisions if d.source == "task"}
    assert quotes == {
        "targets": ["k8s"],
        "ci": ["Jenkins"],
        "environments": ["dev and prod"],
        "services.orders": ["orders"],
        "services.orders.runtime": ["golang"],
        "resources.db.type": ["postgress"],
    }
    assert {d.source for d in decisions if d.field == "services.orders.framework"} == {"default"}


def test_the_tuning_set_is_still_read():
    cases = score_requests.read_cases(score_requests.SETS / "tuning.jsonl")[::4]
    missed = [c["id"] for c in cases if any(score_requests.mismatches(score_requests.plan(c["text"])[0], c["expect"]))]
    assert len(missed) <= len(cases) * 0.02, missed


@pytest.mark.parametrize("piece", ["go ", "a{} (Flask), ", "the a{} API with Postgres calls a1, actually Redis "])
def test_reading_is_linear_in_the_length(piece):
    def seconds(length):
        text, start = "".join(map(piece.format, range(length)))[:length], time.process_time()
        read_request(CATALOG, text)
        return time.process_time() - start

    # Sixteen times the text would take 256 times as long if each word looked at every other.
    assert seconds(16_000) < 48 * max(seconds(1000), seconds(1000))


@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
@settings(max_examples=400)
def test_any_row_of_known_words_is_planned_or_refused(text):
    with suppress(InputError):
        assert plan(text).services
