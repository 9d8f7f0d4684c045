"""The generated rules, evaluated by Prometheus's own engine over made-up traffic."""

import pytest
import yaml

from tests.support import tools
from tests.support.platforms import AWKWARD, build, write

pytestmark = pytest.mark.slow
METRIC = "http_server_request_duration_seconds"


@pytest.mark.parametrize(
    ("failing", "slow", "up", "firing"),
    [
        (0, 0, 1, []),
        (0.5, 5, 1, []),
        (4, 0, 1, ["ErrorBudgetSlowBurn"]),
        (20, 0, 1, ["ErrorBudgetFastBurn", "ErrorBudgetSlowBurn"]),
        (0, 40, 1, ["LatencyBudgetSlowBurn"]),
        (0, 200, 1, ["LatencyBudgetFastBurn", "LatencyBudgetSlowBurn"]),
        (0, 0, 0, ["ServiceDown"]),
    ],
)
def test_of_a_thousand_requests_a_minute(failing, slow, up, firing, tmp_path):
    write(build(spec={"services": {"api": {"owner": AWKWARD, "slo": {"latency_ms": 1000}}}}), tmp_path)
    series = {
        'up{job="api"}': f"{up}+0x60",
        f'{METRIC}_count{{job="api",http_response_status_code="200"}}': f"0+{1000 - failing}x60",
        f'{METRIC}_bucket{{job="api",le="1.0"}}': f"0+{1000 - slow}x60",
        f'{METRIC}_bucket{{job="api",le="10.0"}}': "0+1000x60",
    }
    if failing:
        series[f'{METRIC}_count{{job="api",http_response_status_code="503"}}'] = f"0+{failing}x60"
    owner = AWKWARD.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {
                "expr": f'count by (alertname) (ALERTS{{alertstate="firing",owner="{owner}"}})',
                "eval_time": "45m",
                "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing],
            }
        ],
    }
    suite = {"rule_files": ["observability/rules/api.yml"], "tests": [test]}
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(suite))
    assert "SUCCESS" in tools.run("promtool", "test", "rules", "suite.yml", cwd=tmp_path).stdout
