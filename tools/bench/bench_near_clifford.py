#!/usr/bin/env python3
"""Times counting on near-Clifford circuits, beside Clifft, ticit and SymFT.

Rates are attempted shots per second. With :postselect, the job is to count discards and logical
errors; otherwise it is also to count each detector's ones. Ours makes ever larger calls on a fresh
sampler until its time is spent. "shots/s" covers all of them, from an empty cache of paths; "with
plan" adds the planning, and "warm" is the largest call alone. A peer's rate is that of its best
warm call, and a ratio is our "shots/s" over it. Its planning includes reading the file, and a shot.

"mean" is the share of discards, or of ones among the detectors, and "agrees" compares it with ours.
A peer with no mean counted only logical errors. An engine that fails or passes a limit gets a line
that says so. The exit status is 1 if prismgpu does, or if a peer disagrees."""

import argparse
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import near_clifford_peers
import near_clifford_workloads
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
from measurement import Measurement, run_workloads
from near_clifford_peers import PEERS, Job
from near_clifford_workloads import SUITES, Workload

OURS = "prismgpu"
MOST_DEVIATIONS = 5
PEER_CALLS = 5  # in the time that ours gets for all of its calls
OUT_OF_TIME = "not started within --total_seconds"


@dataclass
class Row:
    circuit: str
    engine: str
    result: Measurement
    ratio: float | None = None
    agrees: bool | None = None


COLUMNS: dict[str, Callable[[Row], str]] = {
    "                         circuit": lambda row: row.circuit,
    "    engine": lambda row: row.engine,
    " shots/s": lambda row: significant(row.result, "rate" if row.engine == OURS else "warm_rate"),
    "with plan": lambda row: significant(row.result, "planned_rate"),
    "    warm": lambda row: significant(row.result, "warm_rate"),
    "   ratio": lambda row: "-" if row.ratio is None else f"{row.ratio:.3g}",
    "plan ms": lambda row: cell(row.result, "compile_seconds", digits=1),
    " MiB": lambda row: cell(row.result, "peak_host_bytes", MEBIBYTE, 0),
    "GPU MiB": lambda row: cell(row.result, "device_bytes", MEBIBYTE, 0),
    " k": lambda row: significant(row.result, "peak_k"),
    "dense share": lambda row: significant(row.result, "dense_share", 2),
    "     mean": lambda row: significant(row.result, "mean", 4),
    "agrees": lambda row: {None: "-", True: "yes", False: "NO"}[row.agrees],
    "setting": lambda row: row.result.setting or "-",
}


def parse_arguments() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "prismgpu-sampler-timer", repeats=False)
    near_clifford_workloads.add_arguments(parser, list(SUITES))
    add = parser.add_argument
    add("--milliseconds", type=integer(1, 10**6), default=500, help="of sampling, for each circuit")
    add("--peers", choices=PEERS, nargs="+", default=[])
    add("--only_peers", action="store_true")
    add("--jobs", type=integer(1, 1024), default=1, help="how many peers run at once")
    add("--cpu_time", action="store_true", help="use CPU time, for one thread on a busy machine")
    add("--limit_seconds", type=integer(1, 10**6), default=60, help="for each engine and circuit")
    add("--total_seconds", type=integer(1, 10**6), default=10**6, help="for the whole run")
    add("--write_circuits", type=Path, metavar="FOLDER", help="only write the Stim files")
    options = parser.parse_args()
    needs_timer = not options.write_circuits and not options.only_peers
    check_common_arguments(parser, options, needs_timer)
    on_gpu = options.device == "gpu" or any(peer.endswith("-gpu") for peer in options.peers)
    if options.cpu_time and (on_gpu or options.threads > 1):
        parser.error("--cpu_time needs --threads 1, and no GPU")
    options.deadline = time.monotonic() + options.total_seconds
    return options, near_clifford_workloads.chosen(parser, options)


def timer_arguments(workload: Workload, path: Path) -> list[object]:
    faults = [] if workload.faults is None else [f"--faults={workload.faults}"]
    return ["--count", "postselected" if workload.postselect else "marginals", *faults, path]


def measure_ours(options: argparse.Namespace, files: dict[Workload, Path]) -> Iterator[Row]:
    """One process takes every workload. If one ends it, another process takes the rest."""
    left = list(files)
    while left:
        command: list[object] = [
            options.timer.absolute(),
            f"--milliseconds={options.milliseconds}",
            f"--limit_seconds={options.limit_seconds}",
            f"--seed={options.seed % 2**32}",
            *(["--cpu_time"] if options.cpu_time else []),
            *(word for workload in left for word in timer_arguments(workload, files[workload])),
        ]
        seconds = options.deadline - time.monotonic()
        results = [Measurement(error=OUT_OF_TIME)]
        if seconds > 0:
            results = run_workloads(command, environment(options), seconds)
        for result in results:
            yield Row(left.pop(0).name, OURS, result)


def measure_peers(options: argparse.Namespace, files: dict[Workload, Path]) -> Iterator[Row]:
    def measure(workload: Workload, peer: str) -> Row | None:
        timing = (options.threads, options.milliseconds / 1000 / PEER_CALLS, options.cpu_time)
        job = Job(str(files[workload]), workload.postselect, workload.faults, *timing)
        if not near_clifford_peers.settings_for(peer, job):
            return None
        limit = min(options.limit_seconds, options.deadline - time.monotonic())
        if limit <= 0:
            return Row(workload.name, peer, Measurement(error=OUT_OF_TIME))
        return Row(workload.name, peer, near_clifford_peers.measure(peer, job, limit))

    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [pool.submit(measure, each, peer) for each in files for peer in options.peers]
        try:
            yield from filter(None, (run.result() for run in runs))
        finally:
            pool.shutdown(cancel_futures=True)


def compare(row: Row, ours: dict[str, float]) -> None:
    theirs = row.result.figures
    if "rate" in ours and "warm_rate" in theirs:
        row.ratio = ours["rate"] / theirs["warm_rate"]
    if "mean" in ours and "mean_shots" in theirs:
        variance = theirs["variance"]
        if variance * theirs["mean_shots"] < 1:
            # Too few events to estimate it; a share lies between 0 and 1, which gives a bound.
            variance = max(mean * (1 - mean) for mean in (ours["mean"], theirs["mean"]))
        error = math.sqrt(variance * (1 / ours["mean_shots"] + 1 / theirs["mean_shots"]))
        row.agrees = abs(ours["mean"] - theirs["mean"]) <= MOST_DEVIATIONS * error


def measure(options: argparse.Namespace, files: dict[Workload, Path]) -> Iterator[Row]:
    ours = {}
    for row in [] if options.only_peers else measure_ours(options, files):
        ours[row.circuit] = row.result.figures
        yield row
    for row in measure_peers(options, files):
        compare(row, ours.get(row.circuit, {}))
        yield row


def main() -> int:
    options, workloads = parse_arguments()
    if options.write_circuits:
        options.write_circuits.mkdir(parents=True, exist_ok=True)
        print(*(workload.write(options.write_circuits) for workload in workloads), sep="\n")
        return 0

    rows: list[Row] = []
    print("  ".join(COLUMNS), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for row in measure(options, {each: each.write(Path(folder)) for each in workloads}):
            rows.append(row)
            print_cells(COLUMNS, row)
            if row.result.error:
                print(f"    {row.engine} stopped: {row.result.error.splitlines()[-1]}", flush=True)
            if options.json:  # after each row, so that a run that is cut short keeps its figures
                names = ("device", "threads", "seed", "milliseconds", "jobs", "cpu_time")
                results = {name: getattr(options, name) for name in names}
                results["rows"] = [asdict(each) for each in rows]
                options.json.write_text(json.dumps(results, indent=2) + "\n")
    failed = any(row.result.error for row in rows if row.engine == OURS)
    return int(failed or any(row.agrees is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
