"""A Grafana dashboard for one service."""

from typing import Any

from septet_core.names import fitted
from septet_core.rendering import figure, to_json
from septet_observability.queries import Queries
from septet_observability.rules import has_latency_objective
from septet_schemas.facts import Monitoring

DATASOURCE = {"type": "prometheus", "uid": "prometheus"}
_GRID_WIDTH = 24
_RATE = "$__rate_interval"


def dashboard_uid(service: str) -> str:
    """Grafana allows 40 characters."""
    return fitted(f"service-{service}", 40)


Panels = list[dict[str, Any]]


def _measured(queries: Queries, monitoring: Monitoring) -> tuple[Panels, Panels]:
    errors = queries.error_ratio("30d")
    budget = figure(1 - monitoring.availability / 100)
    stats = [
        _stat("Instances up", f"sum({queries.series('up')})", "none", 1),
        _stat("Availability, 30 days", f"1 - {errors}", "percentunit", monitoring.availability / 100),
        _stat("Error budget left", f"1 - {errors} / {budget}", "percentunit", 0),
    ]
    if has_latency_objective(queries.service):
        fast = f"Within {monitoring.latency_ms} ms, 30 days"
        stats.append(_stat(fast, f"1 - ({queries.slow_ratio('30d')})", "percentunit", monitoring.latency_percent / 100))
    graphs = [
        _graph(
            f"{queries.work.noun.capitalize()} by {title}",
            "reqps" if queries.service.is_web else "ops",
            {f"{{{{{label}}}}}": f"sum by ({label}) ({queries.rate('count', _RATE)})"},
        )
        for title, label in queries.work.labels.items()
    ]
    cpu = f"rate({queries.series('process_cpu_seconds_total')}[{_RATE}])"
    return stats, [
        *graphs,
        _graph("Errors", "percentunit", {"failed": queries.error_ratio(_RATE)}),
        _graph("Latency", "s", {f"p{n}": queries.quantile(n / 100, _RATE) for n in (50, 95, 99)}),
        _graph("CPU, in cores", "none", {"{{instance}}": cpu}),
        _graph("Memory", "bytes", {"{{instance}}": queries.series("process_resident_memory_bytes")}),
    ]


def _probed(queries: Queries, monitoring: Monitoring) -> tuple[Panels, Panels]:
    answers = queries.series("probe_success")
    stats = [
        _stat("Answers", answers, "none", 1),
        _stat(
            "Probes answered, 30 days", f"avg_over_time({answers}[30d])", "percentunit", monitoring.availability / 100
        ),
    ]
    time = queries.series("probe_duration_seconds")
    return stats, [_graph("Answers", "none", {"probe": answers}), _graph("Time to answer", "s", {"probe": time})]


def render_dashboard(queries: Queries, monitoring: Monitoring) -> str:
    stats, graphs = (_measured if queries.service.paths.metrics else _probed)(queries, monitoring)
    panels = [*_lay_out(stats, top=0, per_row=len(stats), height=4), *_lay_out(graphs, top=4, per_row=2, height=8)]
    return to_json(
        {
            "uid": dashboard_uid(queries.service.name),
            "title": queries.service.name,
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
