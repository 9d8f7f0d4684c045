"""The requests here are model-written and model-labelled."""

import pytest

from septet_core.agent import Decisions
from septet_core.errors import InputError
from septet_platform_architect import planner
from septet_platform_architect.wishes import gather
from tests.support.platforms import TASK, task_of


def plan(text, spec=None):
    return planner.plan(gather(task_of(text, spec)), Decisions())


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
        ("FastAPI on Kubernetes with Kafka", {"kubernetes", "kafka"}),
        ("FastAPI backend and a Next.js frontend", {"nextjs"}),
        ("FastAPI and Django", {"django"}),
        ("The gateway is in Rust and the rest is FastAPI", {"rust"}),
        ("FastAPI, CI on Jenkins, metrics to Datadog", {"jenkins", "datadog"}),
        ("FastAPI; we are moving from Jenkins to GitHub Actions", set()),
        ("An orders API and a mailer worker in Python", {"worker"}),
        ("A FastAPI API and a worker with Redis", {"worker"}),
        ("FastAPI API with a background job", {"job"}),
        ("FastAPI with Postgres 14 and Redis 7", {"postgres 14", "redis 7"}),
        ("Three services: cart and pay", {"3 services"}),
        ("FastAPI on Python 3.9", {"python 3.9"}),
        ("FastAPI without monitoring", {"no monitoring"}),
    ],
)
def test_what_cannot_be_built_is_listed(text, unsupported):
    assert {item.name for item in plan(text).unsupported} == unsupported


@pytest.mark.parametrize(
    "text",
    [
        "Build IDP for Go apps",
        "A platform for Python Django apps",
        "Spring Boot on GKE",
        "A platform for our old Django apps",
    ],
)
def test_another_stack_is_not_answered_with_fastapi(text):
    with pytest.raises(InputError, match="is not supported"):
        plan(text)


@pytest.mark.parametrize("text", ["What time is it?", "Where should we go next spring?", "???"])
def test_text_that_is_no_request_gets_an_example(text):
    with pytest.raises(InputError, match=TASK):
        plan(text)


def test_words_that_changed_nothing_are_reported():
    assert plan(TASK).unread == []
    assert plan("FastAPI with canary releases, Redis and HIPAA audits").unread == ["canary releases", "HIPAA audits"]


def test_a_stack_that_is_ruled_out_is_not_the_default():
    with pytest.raises(InputError, match="rules out FastAPI"):
        plan("A platform for our services, with no Python")


def test_what_was_read_as_refused_is_shown():
    decisions = {decision.field: decision.value for decision in plan("FastAPI, no Redis or Kafka").lock.decisions}
    assert decisions["task.not_wanted"] == ["Redis", "Kafka"]


def test_an_unread_word_that_could_be_a_secret_is_not_repeated():
    assert plan("FastAPI, login x9Kq27bbTz").unread == ["login …"]


def test_a_kind_of_datastore_is_built_unless_one_of_that_kind_is_named():
    assert list(plan("FastAPI with a database and Kafka").resources) == ["db"]
    assert list(plan("FastAPI with a MySQL database and a cache").resources) == ["cache"]


def test_each_service_gets_its_own_figure():
    services = plan("An orders API at 99.9% availability and a billing API at 99.99% availability").services
    assert [service.slo.availability for service in services.values()] == [99.9, 99.99]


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
