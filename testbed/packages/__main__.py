"""Downloads the packages that each folder's build needs, for the mirror."""

import argparse
import sys
from pathlib import Path

from testbed.packages import fetch

parser = argparse.ArgumentParser("python -m testbed.packages", description=__doc__)
parser.add_argument("folders", nargs="+", type=Path)
folders = parser.parse_args().folders
if missing := [folder for folder in folders if not folder.is_dir()]:
    parser.error(f"{missing[0]} is not a folder")
sys.exit("\n".join(f"{folder}: {problem}" for folder in folders for problem in fetch(folder)) or None)
