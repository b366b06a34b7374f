"""The arguments that the training and benchmark scripts share."""

import argparse
import os
from pathlib import Path


def parser(description: str | None) -> argparse.ArgumentParser:
    """An argument parser that knows ``--data``, the folder of public corpora."""
    default = os.environ.get("CUESPAN_DATA") or Path(__file__).parents[2] / "shared" / "data"
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, default=default, help="see docs/benchmarks.md")
    return arguments
