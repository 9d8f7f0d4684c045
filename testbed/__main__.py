"""Runs a command beside a private Docker engine. Without a command, it only downloads what the options name."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from testbed import images, packages, references
from testbed.engine import Engine
from testbed.layers import Unavailable


def main() -> int:
    parser = argparse.ArgumentParser("python -m testbed", description=__doc__)
    parser.add_argument("--home", type=Path, help="a folder that keeps images and the build cache for the next time")
    parser.add_argument("--image", action="append", default=[], help="provide a stand-in with this tag")
    parser.add_argument("--platform", action="append", default=[], type=Path, help="provide its images and packages")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    needed = [*options.image, *(image for folder in options.platform for image in references.of_platform(folder))]
    stand_ins = {image: images.stand_in(image) for image in needed}
    problems = [line for folder in options.platform for line in packages.fetch(references.source_root(folder))]
    for problem in problems:
        print(f"not downloaded: {problem}", file=sys.stderr)
    if not options.command:
        return 1 if problems else 0
    with (
        tempfile.TemporaryDirectory(prefix="engine-") as scratch,
        Engine(options.home or Path(scratch)) as engine,
        packages.serve(engine),
    ):
        for image, stand_in in stand_ins.items():
            engine.load(image, stand_in)
        command = engine.popen(*options.command)
        while command.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # The command gets it too, and decides.
                command.wait()
        return int(command.returncode)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Unavailable, images.NoStandIn, ValueError) as error:
        sys.exit(f"error: {error}")
