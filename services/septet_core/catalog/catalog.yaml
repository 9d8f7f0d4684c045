# Everything that Septet can build. Versions, image tags and action pins are written here alone.

defaults:
  framework: fastapi
  kind: web
  target: compose
  ci: github-actions
  size: small
  profile: standard
  availability: 99.9
  latency_ms: 500

runtimes:
  python:
    title: Python
    aliases: [python3, py]
    version: "3.14"
    image: python:3.14.7-slim-trixie
    default_framework: fastapi
    ecosystem: pip
    setup_action: {name: actions/setup-python, version_input: python-version}
    # The image has no curl.
    probe: [python, -c, "import urllib.request; urllib.request.urlopen('{url}', timeout=4)"]
    packages:
      prometheus-client: 0.27.0
    dev_packages:
      pytest: 9.2.0
      ruff: 0.17.8
    ignore: [.venv/, __pycache__/, .pytest_cache/, .ruff_cache/]
    tasks:
      manifests: [requirements.txt, requirements-dev.txt]
      install_dir: .venv
      install:
        - [python3, -m, venv, .venv]
        - [.venv/bin/python, -m, pip, install, --quiet, --requirement, requirements-dev.txt]
      lint:
        - [.venv/bin/python, -m, ruff, check, .]
        - [.venv/bin/python, -m, ruff, format, --check, .]
      test:
        - [.venv/bin/python, -m, pytest]

frameworks:
  fastapi:
    title: FastAPI
    aliases: [fast api]
    runtime: python
    port: 8000
    command: [python, -m, app]
    packages:
      fastapi: 0.168.4
      uvicorn: 0.58.0
    dev_packages:
      httpx2: 2.18.2

kinds:
  web:
    title: Web service

# In `url`, `environment`, `command`, `healthcheck` and `shell`, these are filled in:
# {host}, {port}, {database}, and {password}, which stands for the variable that holds it.
resources:
  postgres:
    title: PostgreSQL
    aliases: [postgresql, postgre, pg, psql, pgsql]
    role: database
    assumed: true
    name_suffix: db
    port: 5432
    variable: DATABASE_URL
    url: postgresql://app:{password}@{host}:{port}/{database}
    default_version: "18"
    versions:
      "18": {image: "postgres:18.6-alpine", data_dir: /var/lib/postgresql}
      "17": {image: "postgres:17.11-alpine", data_dir: /var/lib/postgresql/data}
      "16": {image: "postgres:16.15-alpine", data_dir: /var/lib/postgresql/data}
      "15": {image: "postgres:15.19-alpine", data_dir: /var/lib/postgresql/data}
    user: postgres
    environment:
      POSTGRES_DB: "{database}"
      POSTGRES_USER: app
      POSTGRES_PASSWORD: "{password}"
    # Over TCP: while it initialises, the image runs a server that listens on the socket only.
    healthcheck: [CMD, pg_isready, --host=127.0.0.1, --username=app, "--dbname={database}"]
    shell: [psql, --username=app, "--dbname={database}"]
    packages:
      python:
        psycopg[binary]: 3.3.11
        psycopg-pool: 3.3.4
  redis:
    title: Redis
    aliases: [valkey]
    note: runs as Valkey, the open-source fork that speaks the Redis protocol
    role: cache
    assumed: true
    name_suffix: cache
    port: 6379
    variable: REDIS_URL
    url: redis://default:{password}@{host}:{port}/0
    default_version: "9"
    versions:
      "9": {image: "valkey/valkey:9.1.2-alpine", data_dir: /data}
    user: valkey
    environment:
      REDISCLI_AUTH: "{password}"
    # An empty password would switch authentication off, so the shell refuses one.
    command:
      - sh
      - -c
      - exec valkey-server --appendonly yes --requirepass "$${REDISCLI_AUTH:?run ./idp init}"
    healthcheck: [CMD-SHELL, valkey-cli ping | grep -q PONG]
    shell: [valkey-cli]
    packages:
      python:
        redis: 8.2.1

targets:
  compose:
    title: Docker Compose
    aliases: [docker compose, docker]

ci_systems:
  github-actions:
    title: GitHub Actions
    aliases: [gh actions, gha, github, actions de github]

sizes:
  small: {title: Small, cpus: 0.5, memory_mb: 512}
  medium: {title: Medium, cpus: 1, memory_mb: 1024}
  large: {title: Large, cpus: 2, memory_mb: 2048}

images:
  prometheus: prom/prometheus:v3.13.2
  grafana: grafana/grafana:13.2.2
  trivy: ghcr.io/aquasecurity/trivy:0.70.0

github_runner: ubuntu-24.04
actions:
  actions/checkout: {tag: v7.0.1, commit: 3d3c42e5aac5ba805825da76410c181273ba90b1}
  actions/setup-python: {tag: v7.0.0, commit: 5fda3b95a4ea91299a34e894583c3862153e4b97}
