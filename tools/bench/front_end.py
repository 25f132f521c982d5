"""The flags and tables that the benchmarks share."""

import argparse
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from measurement import Measurement

TIMER_FOLDER = Path(__file__).resolve().parents[2] / "build/tools/bench"
MEBIBYTE = 2**20

Row = TypeVar("Row")


def integer(least: int, most: int) -> Callable[[str], int]:
    def integer_in_range(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return integer_in_range


def add_common_arguments(parser: argparse.ArgumentParser, timer: str, repeats: bool = True) -> None:
    add = parser.add_argument
    add("--device", choices=["cpu", "gpu"], default="cpu")
    add("--seed", type=integer(0, 2**64 - 1), default=1)
    if repeats:
        add("--repeats", type=integer(1, 1000), default=5)
    add("--threads", type=integer(1, 1024), default=len(os.sched_getaffinity(0)))
    add("--timer", type=Path, default=TIMER_FOLDER / timer, help=f"a build's {timer}")
    add("--json", type=Path, help="write every figure to this file")


def check_common_arguments(
    parser: argparse.ArgumentParser, options: argparse.Namespace, needs_timer: bool
) -> None:
    if needs_timer and not options.timer.is_file():
        parser.error(f"{options.timer} is missing: build the project, or give --timer")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")


def environment(options: argparse.Namespace) -> dict[str, str]:
    mode = "force" if options.device == "gpu" else "off"
    return {"PRISM_GPU_MODE": mode, "PRISM_THREADS": str(options.threads)}


def cell(result: Measurement, name: str, unit: float = 1e-3, digits: int = 2) -> str:
    return f"{result.figures[name] / unit:.{digits}f}" if name in result.figures else "-"


def significant(result: Measurement, name: str, digits: int = 3) -> str:
    return f"{result.figures[name]:.{digits}g}" if name in result.figures else "-"


def print_cells(columns: Mapping[str, Callable[[Row], str]], row: Row) -> None:
    print("  ".join(show(row).rjust(len(title)) for title, show in columns.items()), flush=True)
