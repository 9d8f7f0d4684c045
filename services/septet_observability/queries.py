"""The PromQL that rules and dashboards share."""

from dataclasses import dataclass

from septet_core.rendering import figure
from septet_schemas.conventions import REQUEST_DURATION_METRIC, STATUS_LABEL


@dataclass(frozen=True)
class Queries:
    service: str
    latency_ms: int

    def series(self, metric: str, *matchers: str) -> str:
        selector = ",".join([f'job="{self.service}"', *matchers])
        return f"{metric}{{{selector}}}"

    def rate(self, suffix: str, window: str, *matchers: str) -> str:
        return f"rate({self.series(f'{REQUEST_DURATION_METRIC}_{suffix}', *matchers)}[{window}])"

    def requests(self, window: str) -> str:
        return f"sum({self.rate('count', window)})"

    def error_ratio(self, window: str) -> str:
        # Until the first error there is no series for one, and the ratio must be 0, not absent.
        errors = self.rate("count", window, f'{STATUS_LABEL}=~"5.."')
        return f"(sum({errors}) or vector(0)) / {self.requests(window)}"

    def slow_ratio(self, window: str) -> str:
        bound = figure(self.latency_ms / 1000)
        # Clients and versions of Prometheus differ on whether a whole bound is 1 or 1.0.
        matcher = f'le="{bound}"' if "." in bound else f'le=~"{bound}([.]0)?"'
        return f"1 - sum({self.rate('bucket', window, matcher)}) / {self.requests(window)}"

    def quantile(self, quantile: float, window: str) -> str:
        return f"histogram_quantile({quantile}, sum by (le) ({self.rate('bucket', window)}))"
