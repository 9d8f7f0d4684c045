"""Adopts, builds and starts public repositories, and checks that each reaches its database.

Clone each repository as CHECKOUTS/SET/OWNER+NAME/NAME first. The checks are model-labelled.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.starts import cases
from benchmarks.starts.attempt import Attempt
from benchmarks.starts.outcomes import Outcome
from testbed import layers, packages
from testbed.engine import Engine

ROOT = Path(__file__).resolve().parents[2]
_SOURCE = ("services", "schemas")


def copy_septet(folder: Path, revision: str | None) -> None:
    """A run takes long, and edits to the checkout must not change it halfway."""
    if revision:
        archive = subprocess.run(["git", "archive", revision, *_SOURCE], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "--extract"], cwd=folder, input=archive.stdout, check=True)
    else:
        for name in _SOURCE:
            shutil.copytree(ROOT / name, folder / name)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.starts", description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("names", nargs="*", help="run only the repositories whose name contains one of these")
    parser.add_argument("--set", choices=cases.SETS, default="tuning")
    parser.add_argument("--revision", help="a commit of Septet to run, instead of the working tree")
    parser.add_argument("--output", type=Path, default=ROOT / "out/starts", help="for logs and generated files")
    parser.add_argument("--home", type=Path, default=layers.TOOLS / "starts", help="for images and the build cache")
    options = parser.parse_intermixed_args()
    chosen, checkouts = cases.load(options.set), options.checkouts.resolve() / options.set
    if unknown := [name for name in options.names if not any(name in case.repo for case in chosen)]:
        parser.error(f"no repository of the set {options.set} has `{unknown[0]}` in its name")
    chosen = [case for case in chosen if any(name in case.repo for name in options.names or [""])]
    if missing := [case for case in chosen if not (case.within(checkouts) / ".git").exists()]:
        parser.error(f"clone {missing[0].repo} as {missing[0].within(checkouts)}")
    output = options.output.resolve()
    if checkouts.is_relative_to(output) or output.is_relative_to(checkouts):
        parser.error("--output must be apart from the checkouts, since a run replaces what is in it")

    counts: Counter[Outcome] = Counter()
    with (
        tempfile.TemporaryDirectory(prefix="septet-") as septet,
        Engine(options.home) as engine,
        packages.serve(engine),
    ):
        copy_septet(Path(septet), options.revision)
        for case in chosen:
            began = time.monotonic()
            outcome, detail = Attempt(case, engine, Path(septet), output).run(case.within(checkouts))
            seconds = round(time.monotonic() - began)
            record = {"repo": case.repo, "outcome": outcome, "detail": detail, "seconds": seconds}
            (output / case.name / "result.json").write_text(json.dumps(record) + "\n")
            print(f"{case.repo} ({seconds} s): {outcome}" + (f"\n  {detail}" if detail else ""), flush=True)
            counts[outcome] += 1
    print(f"\n{options.set}: {counts[Outcome.STARTED]} of {len(chosen)} started. The logs are in {output}.")
    for outcome in Outcome:
        print(f"{counts[outcome]:4}  {outcome}")


if __name__ == "__main__":
    try:
        main()
    except layers.Unavailable as error:
        sys.exit(f"error: {error}")
