#!/usr/bin/env python3
"""Times one shot on the stabilizer tableau, beside Stim and QuaSARQ.

A time runs from the parsed circuit to the measurement record on the host: allocating, planning and
waiting, with CUDA started beforehand. Each is the median of the repeats after one warm-up. A peer
that fails or runs out of time gets a row that says so. The exit status is 1 if prismgpu fails or
gives a record that the circuit cannot."""

import argparse
import json
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import tableau_peers
from front_end import (
    MEBIBYTE,
    add_common_arguments,
    cell,
    check_common_arguments,
    environment,
    integer,
    print_cells,
)
from measurement import Measurement, run_timer
from tableau_workloads import FAMILIES, Workload, generate

DEFAULT_CIRCUITS = {
    "cpu": ["all:2000", "one:5000", "surface:25"],
    "gpu": ["all:10000", "one:50000", "surface:101"],
}


@dataclass
class Row:
    circuit: str
    result: Measurement
    ratio: str = "-"  # of this engine's time to ours
    right: bool | None = None
    checksum: str = "-"  # of the record, which is the same on every device
    log: tableau_peers.Log | None = None


def family_and_size(text: str) -> tuple[str, int]:
    family, _, size = text.partition(":")
    if family not in FAMILIES:
        raise argparse.ArgumentTypeError(f"the family must be one of {', '.join(FAMILIES)}")
    return family, integer(2, 1000 if family == "surface" else 10**6)(size)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "prismgpu-tableau-timer")
    add = parser.add_argument
    add(
        "--circuits",
        type=family_and_size,
        nargs="+",
        metavar="FAMILY:SIZE",
        help="random layers with all:QUBITS or one:QUBITS measured, or undone in mirror:QUBITS; "
        "surface:DISTANCE",
    )
    add("--layers", type=integer(0, 10**6), default=100)
    add("--peers", choices=tableau_peers.PEERS, nargs="+", default=[])
    add("--peer_seconds", type=integer(1, 10**6), default=60, help="for each peer and circuit")
    add("--write_circuits", type=Path, metavar="FOLDER", help="only write the Stim files")
    options = parser.parse_args()
    check_common_arguments(parser, options, needs_timer=not options.write_circuits)
    options.circuits = options.circuits or [*map(family_and_size, DEFAULT_CIRCUITS[options.device])]
    return options


def measure_ours(options: argparse.Namespace, workload: Workload, file: Path) -> Row:
    record_file = file.with_suffix(".01")
    result = run_timer(
        options.timer, file, environment(options), repeats=options.repeats, record=record_file
    )
    result.setting = "prismgpu"
    row = Row(file.stem, result)
    if not result.error:
        record = record_file.read_text()
        row.checksum = f"{zlib.crc32(record.encode()):08x}"
        row.right = workload.is_right(record) if workload.is_right else None
    return row


def measure_peer(options: argparse.Namespace, peer: str, file: Path, ours: Measurement) -> Row:
    result, log = tableau_peers.measure(peer, file, options.repeats, options.peer_seconds)
    row = Row(file.stem, result, log=log)
    for name, sign in (("seconds", ""), ("least_seconds", ">")):
        if name in result.figures and "seconds" in ours.figures:
            row.ratio = f"{sign}{result.figures[name] / ours.figures['seconds']:.2f}"
    return row


COLUMNS: dict[str, Callable[[Row], str]] = {
    "      circuit": lambda row: row.circuit,
    "          engine": lambda row: row.result.setting,
    "       ms": lambda row: cell(row.result, "seconds"),
    "   ratio": lambda row: row.ratio,
    "  plan ms": lambda row: cell(row.result, "planning_seconds"),
    "   run ms": lambda row: cell(row.result, "simulation_seconds"),
    "  call ms": lambda row: cell(row.result, "call_seconds"),
    "qubits": lambda row: cell(row.result, "qubits", 1, 0),
    "batches": lambda row: cell(row.result, "batches", 1, 0),
    "panels": lambda row: cell(row.result, "panels", 1, 0),
    "host MiB": lambda row: cell(row.result, "peak_host_bytes", MEBIBYTE, 0),
    "GPU MiB": lambda row: cell(row.result, "peak_device_bytes", MEBIBYTE, 0),
    "right": lambda row: {None: "-", True: "yes", False: "NO"}[row.right],
    "checksum": lambda row: row.checksum,
}


def shown(row: Row) -> Row:
    print_cells(COLUMNS, row)
    if row.result.error:
        print(f"    {row.result.setting} failed: {row.result.error}", flush=True)
    return row


def write(options: argparse.Namespace, family: str, size: int, to: Path) -> tuple[Workload, Path]:
    workload = generate(family, size, options.layers, options.seed)
    return workload, workload.write(to / f"{family}_{size}.stim")


def main() -> int:
    options = parse_arguments()
    if options.write_circuits:
        options.write_circuits.mkdir(parents=True, exist_ok=True)
        for family, size in options.circuits:
            print(write(options, family, size, options.write_circuits)[1])
        return 0

    rows, failed = [], False
    print("  ".join(COLUMNS), flush=True)
    for family, size in options.circuits:
        with tempfile.TemporaryDirectory() as folder:
            workload, file = write(options, family, size, Path(folder))
            ours = shown(measure_ours(options, workload, file))
            failed |= bool(ours.result.error) or ours.right is False
            rows.append(ours)
            rows += [
                shown(measure_peer(options, peer, file, ours.result)) for peer in options.peers
            ]

    if options.json:
        names = ("device", "threads", "seed", "repeats", "layers")
        results = {name: getattr(options, name) for name in names}
        results["rows"] = [asdict(row) for row in rows]
        options.json.write_text(json.dumps(results, indent=2) + "\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
