#!/usr/bin/env python3
"""Times compiled Clifford sampling, beside Stim, cuStabilizer and QuaSARQ.

A rate is shots per second of the median call, after compiling and a warm-up. Calls are sized by
time. Its mode says what was produced, always packed, and a ratio is our rate over the peer's in the
same mode. "agrees" compares the share of ones among the detectors or measurements with ours. A peer
that fails gets a row that says so. The exit status is 1 if prismgpu fails or differs from Stim."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import sampler_peers
import sampler_workloads
from front_end import (
    MEBIBYTE,
    add_common_arguments,
    cell,
    check_common_arguments,
    environment,
    integer,
    print_cells,
    significant,
)
from measurement import Measurement, run_timer
from sampler_workloads import FAMILIES, Workload

MODES = {
    "device": "shots in device memory, a row for each shot",
    "device-t": "shots in device memory, a row for each output",
    "stream": "shots on the host, chunk by chunk, a row for each shot",
    "stream-t": "shots on the host, chunk by chunk, a row for each output",
    "memory": "shots in the caller's pageable memory, a row for each shot",
    "memory-t": "shots in the caller's pageable memory, a row for each output",
    "marginals": "each output's count of ones, over real shots",
}
DEFAULT_MODES = {
    "cpu": ["stream", "memory", "marginals"],
    "gpu": [mode for mode in MODES if mode != "memory-t"],
}
SURFACE = ["surface:5", "surface:11", "surface:25"]
SUITES = {
    "surface": SURFACE,
    "raw": [f"{name}:raw" for name in SURFACE],
    "others": [
        "color:11",
        "repetition:25:rounds=1000",
        "surface:11:p=0.01",
        "surface:11:p=0.1",
        "surface:11:p=0.1:raw",
        "surface:11:dem",
        "biased:11",
        "heralded:11",
        "random:100:rounds=1000",
        "random:1000:rounds=100",
        "mirror:200:rounds=200",
    ],
    "long": [f"repetition:5:rounds=1000000:compile{flag}" for flag in ("", ":raw", ":dem")],
}
MOST_DEVIATIONS = 5


@dataclass
class Row:
    circuit: str
    result: Measurement
    mode: str = "-"
    ratio: float | None = None
    agrees: bool | None = None


def circuits(text: str) -> list[Workload]:
    return [sampler_workloads.parse(name) for name in SUITES.get(text, [text])]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "prismgpu-sampler-timer")
    parser.set_defaults(repeats=3)
    add = parser.add_argument
    add(
        "--circuits",
        type=circuits,
        nargs="+",
        default=[*map(circuits, SUITES)],
        help=f"a suite ({', '.join(SUITES)}), or a family ({', '.join(FAMILIES)}) with :SIZE, its "
        "distance or qubits, and any of :p=NOISE, :rounds=N, :raw for measurements, :dem to "
        "sample its error model, and :compile to draw no shots",
    )
    add("--modes", choices=MODES, nargs="+")
    add("--milliseconds", type=integer(1, 10**6), default=40, help="the length of a call")
    add("--peers", choices=sampler_peers.PEERS, nargs="+", default=[])
    add("--limit_seconds", type=integer(1, 10**6), default=30, help="for each engine and circuit")
    add("--write_circuits", type=Path, metavar="FOLDER", help="only write the Stim files")
    options = parser.parse_args()
    check_common_arguments(parser, options, needs_timer=not options.write_circuits)
    options.circuits = [workload for group in options.circuits for workload in group]
    options.modes = options.modes or DEFAULT_MODES[options.device]
    if options.device == "cpu" and any(mode.startswith("device") for mode in options.modes):
        parser.error("shots on the device need --device gpu")
    return options


def same_mean(ours: dict[str, float], mean: float | None, shots: float) -> bool | None:
    if mean is None or "mean" not in ours:
        return None
    error = ours["deviation"] * math.sqrt(1 / ours["mean_shots"] + 1 / shots)
    return abs(mean - ours["mean"]) <= MOST_DEVIATIONS * error


def rows_of(workload: Workload, result: Measurement, ours: Measurement) -> list[Row]:
    figures, rows = result.figures, []
    for mode in (mode for mode in MODES if f"{mode}_rate" in figures):
        row = Row(workload.name, result, mode)
        if result is ours:
            shots = figures[f"{mode}_shots"]
            row.agrees = same_mean(figures, figures.get(f"{mode}_mean"), shots)
        else:
            row.agrees = same_mean(ours.figures, figures["mean"], figures["mean_shots"])
            if f"{mode}_rate" in ours.figures:
                row.ratio = ours.figures[f"{mode}_rate"] / figures[f"{mode}_rate"]
        rows.append(row)
    return rows or [Row(workload.name, result)]


COLUMNS: dict[str, Callable[[Row], str]] = {
    "                                circuit": lambda row: row.circuit,
    "            engine": lambda row: row.result.setting,
    "     mode": lambda row: row.mode,
    " shots/s": lambda row: significant(row.result, f"{row.mode}_rate", 3),
    "   ratio": lambda row: "-" if row.ratio is None else f"{row.ratio:.2f}",
    "per call": lambda row: significant(row.result, f"{row.mode}_shots", 2),
    "compile ms": lambda row: cell(row.result, "compile_seconds", digits=1),
    "MiB": lambda row: cell(row.result, "compile_host_bytes", MEBIBYTE, 0),
    "   mean": lambda row: significant(row.result, "mean", 4),
    "agrees": lambda row: {None: "-", True: "yes", False: "NO"}[row.agrees],
}


def shown(rows: list[Row]) -> list[Row]:
    for row in rows:
        print_cells(COLUMNS, row)
    if error := rows[0].result.error:
        print(f"    {rows[0].result.setting} failed: {error.splitlines()[-1]}", flush=True)
    return rows


def measure(options: argparse.Namespace, workload: Workload, folder: Path) -> list[Row]:
    circuit, file = sampler_workloads.write(workload, options.seed, folder)
    ours = run_timer(
        options.timer,
        file,
        environment(options),
        options.limit_seconds,
        input=workload.input,
        modes="" if workload.compile_only else ",".join(options.modes),
        milliseconds=options.milliseconds,
        repeats=options.repeats,
        seed=options.seed % 2**32,
    )
    ours.setting = "prismgpu"
    rows = shown(rows_of(workload, ours, ours))
    for peer in [] if workload.compile_only else options.peers:
        if workload.input != "measurements" or peer not in sampler_peers.DETECTORS_ONLY:
            timing = (options.milliseconds, options.repeats, options.limit_seconds)
            result = sampler_peers.measure(peer, circuit, workload.input, *timing)
            rows += shown(rows_of(workload, result, ours))
    return rows


def main() -> int:
    options = parse_arguments()
    if options.write_circuits:
        options.write_circuits.mkdir(parents=True, exist_ok=True)
        for workload in options.circuits:
            print(sampler_workloads.write(workload, options.seed, options.write_circuits)[1])
        return 0

    rows: list[Row] = []
    for mode in options.modes:
        print(f"{mode}: {MODES[mode]}")
    print("  ".join(COLUMNS), flush=True)
    for workload in options.circuits:
        with tempfile.TemporaryDirectory() as folder:
            rows += measure(options, workload, Path(folder))
        if options.json:  # after each circuit, so that a run that is cut short keeps its figures
            names = ("device", "threads", "seed", "repeats", "milliseconds")
            results = {name: getattr(options, name) for name in names}
            results["rows"] = [asdict(row) for row in rows]
            options.json.write_text(json.dumps(results, indent=2) + "\n")

    failed = any(row.result.error for row in rows if row.result.setting == "prismgpu")
    differs = any(row.agrees is False for row in rows if row.result.setting in ("prismgpu", "stim"))
    return int(failed or differs)


if __name__ == "__main__":
    sys.exit(main())
