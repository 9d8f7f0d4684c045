"""A Grafana dashboard for one service."""

import hashlib
from typing import Any

from septet_core.rendering import figure, to_json
from septet_observability.queries import Queries
from septet_schemas.conventions import ROUTE_LABEL, STATUS_LABEL
from septet_schemas.facts import Monitoring

DATASOURCE = {"type": "prometheus", "uid": "prometheus"}
_GRID_WIDTH = 24
_RATE = "$__rate_interval"


def dashboard_uid(service: str) -> str:
    """Grafana allows 40 characters."""
    uid = f"service-{service}"
    return uid if len(uid) <= 40 else f"{uid[:31]}-{hashlib.sha256(service.encode()).hexdigest()[:8]}"


def render_dashboard(queries: Queries, monitoring: Monitoring) -> str:
    errors = queries.error_ratio("30d")
    budget = figure(1 - monitoring.availability / 100)
    fast = f"Within {monitoring.latency_ms} ms, 30 days"
    stats = [
        _stat("Instances up", f"sum({queries.series('up')})", "none", 1),
        _stat("Availability, 30 days", f"1 - {errors}", "percentunit", monitoring.availability / 100),
        _stat("Error budget left", f"1 - {errors} / {budget}", "percentunit", 0),
        _stat(fast, f"1 - ({queries.slow_ratio('30d')})", "percentunit", monitoring.latency_percent / 100),
    ]

    def requests_by(label: str) -> dict[str, str]:
        return {f"{{{{{label}}}}}": f"sum by ({label}) ({queries.rate('count', _RATE)})"}

    graphs = [
        _graph("Requests by route", "reqps", requests_by(ROUTE_LABEL)),
        _graph("Requests by status", "reqps", requests_by(STATUS_LABEL)),
        _graph("Errors", "percentunit", {"5xx": queries.error_ratio(_RATE)}),
        _graph("Latency", "s", {f"p{n}": queries.quantile(n / 100, _RATE) for n in (50, 95, 99)}),
        _graph(
            "CPU, in cores",
            "none",
            {"{{instance}}": f"rate({queries.series('process_cpu_seconds_total')}[{_RATE}])"},
        ),
        _graph("Memory", "bytes", {"{{instance}}": queries.series("process_resident_memory_bytes")}),
    ]
    panels = [*_lay_out(stats, top=0, per_row=4, height=4), *_lay_out(graphs, top=4, per_row=2, height=8)]
    return to_json(
        {
            "uid": dashboard_uid(queries.service),
            "title": queries.service,
            "schemaVersion": 41,
            "refresh": "30s",
            "time": {"from": "now-1h", "to": "now"},
            "panels": [{"id": number, **panel} for number, panel in enumerate(panels, start=1)],
        }
    )


def _stat(title: str, expression: str, unit: str, good_from: float) -> dict[str, Any]:
    steps = [{"color": "red", "value": None}, {"color": "green", "value": round(good_from, 8)}]
    defaults = {
        "unit": unit,
        "decimals": 0 if unit == "none" else 3,
        "thresholds": {"mode": "absolute", "steps": steps},
    }
    return _panel("stat", title, defaults, [{"refId": "A", "expr": expression, "instant": True}])


def _graph(title: str, unit: str, series: dict[str, str]) -> dict[str, Any]:
    targets = [
        {"refId": chr(ord("A") + index), "expr": expression, "legendFormat": legend}
        for index, (legend, expression) in enumerate(series.items())
    ]
    return _panel("timeseries", title, {"unit": unit, "min": 0}, targets)


def _panel(kind: str, title: str, defaults: dict[str, Any], targets: list[dict[str, Any]]) -> dict[str, Any]:
    field_config = {"defaults": defaults, "overrides": []}
    return {
        "type": kind,
        "title": title,
        "datasource": DATASOURCE,
        "fieldConfig": field_config,
        "targets": targets,
    }


def _lay_out(panels: list[dict[str, Any]], *, top: int, per_row: int, height: int) -> list[dict[str, Any]]:
    width = _GRID_WIDTH // per_row
    return [
        {
            **panel,
            "gridPos": {"x": n % per_row * width, "y": top + n // per_row * height, "w": width, "h": height},
        }
        for n, panel in enumerate(panels)
    ]
