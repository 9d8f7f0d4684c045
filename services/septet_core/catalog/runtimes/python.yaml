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
    reads_variable: (?:\b_setting\(|\benviron\[)\s*["'](\w+)["']\s*[)\]](?!\s*=[^=])
    starters:
      worker: {command: [python, -m, app]}
      job: {command: [python, -m, app]}
    clients:
      postgres:
        psycopg[binary]: 3.3.11
        psycopg-pool: 3.3.4
      redis:
        redis: 8.2.1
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
