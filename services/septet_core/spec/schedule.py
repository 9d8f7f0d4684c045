"""Cron schedules, in the one notation that Kubernetes and Cloud Scheduler read alike."""

import re

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_FIELDS: list[tuple[str, int, int, list[str]]] = [
    ("minute", 0, 59, []),
    ("hour", 0, 23, []),
    ("day of the month", 1, 31, []),
    ("month", 1, 12, _MONTHS),
    ("day of the week", 0, 6, _DAYS),
]


def five_fields(schedule: str) -> str:
    """Raises ValueError, which says what is wrong."""
    fields = _MACROS.get(schedule.strip().lower(), schedule).lower().split()
    if len(fields) != len(_FIELDS):
        raise ValueError('must be five cron fields, like "0 3 * * *" for 03:00 UTC each day')
    # Most crons take 7 for Sunday too, and Kubernetes does not.
    fields[-1] = re.sub(r"\b([0-6])-7\b(?!/)", r"\1-6,0", re.sub(r"(?<![-/\d])7\b(?![-/])", "0", fields[-1]))
    for text, (what, low, high, words) in zip(fields, _FIELDS, strict=True):
        values = {str(n): n for n in range(low, high + 1)} | {word: n for n, word in enumerate(words, start=low)}
        for part in text.split(","):
            match = re.fullmatch(r"(?:\*|0?(\w+)(?:-0?(\w+))?)(?:/[1-9][0-9]?)?", part)
            bounds = [values.get(bound, -1) for bound in match.groups() if bound] if match else [-1]
            if -1 in bounds or bounds != sorted(bounds):
                raise ValueError(f"{part!r} is not a valid {what}: use {low} to {high}, a range, a list or */N")
    return " ".join(fields)
