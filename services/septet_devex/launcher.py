#!/usr/bin/env python3
"""The platform's command line. Run `./idp --help`; the code is in tools/idp_cli."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path[0] = str(Path(__file__).resolve().parent / "tools")
    runpy.run_module("idp_cli", run_name="__main__")
