#!/usr/bin/env python3
"""Times the statevector on five circuit families, beside cuStateVec or Qiskit Aer.

A time runs from |0...0> to the finished state: clearing, queueing every gate, planning and waiting.
The state is allocated and CUDA is started beforehand. Each is the median of the repeats after one
warm-up. The peer is shown at the best of its fusion sizes. The exit status is 1 if prismgpu fails
or the engines disagree."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from families import FAMILIES, Circuit, generate
from front_end import (
    MEBIBYTE,
    add_common_arguments,
    cell,
    check_common_arguments,
    environment,
    integer,
    print_cells,
)
from measurement import Measurement, agree, run_timer
from peer_custatevec import WHEEL_FOLDER, CuStateVec

DEFAULT_FUSION_SIZES = {"custatevec": [0, 3, 4, 5, 6], "aer": [1, 2, 3, 4, 5]}

Peer = Callable[[Circuit, Path, Measurement], Measurement]


@dataclass
class Row:
    family: str
    qubits: int
    gates: int
    ours: Measurement
    peer: Measurement
    ratio: float | None
    agree: bool | None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "prismgpu-timer")
    add = parser.add_argument
    add("--qubits", type=integer(1, 63), nargs="+", default=[20], metavar="N")
    add("--families", choices=FAMILIES, nargs="+", default=list(FAMILIES))
    add("--shots", type=integer(0, 2**31 - 1), default=10**6, help="timed apart; 0 skips them")
    add("--startup", action="store_true", help="also time compiling and loading the GPU kernels")
    add("--peer", choices=DEFAULT_FUSION_SIZES)
    add(
        "--fusion",
        type=integer(0, 10),
        nargs="+",
        metavar="N",
        help="the peer's fusion sizes to try; 0 is its default, and 1 is no fusion for Aer",
    )
    add("--peer_shots", action="store_true", help="time cuStateVec's sampling too")
    add("--cuquantum", type=Path, default=WHEEL_FOLDER, help="cuStateVec's include/ and lib/")
    add("--cuda", type=Path, default=Path("/usr/local/cuda"), help="the toolkit, for cuStateVec")
    add("--write_gates", type=Path, metavar="FOLDER", help="only write the gate files")
    options = parser.parse_args()
    check_common_arguments(parser, options, needs_timer=not options.write_gates)
    if options.startup and options.device != "gpu":
        parser.error("--startup needs --device gpu")
    options.fusion = options.fusion or DEFAULT_FUSION_SIZES.get(options.peer)
    return options


def circuits(options: argparse.Namespace) -> Iterator[Circuit]:
    for num_qubits in options.qubits:
        for family in options.families:
            yield generate(family, num_qubits, options.seed)


def choose_peer(options: argparse.Namespace, scratch: Path) -> Peer:
    def aer(circuit: Circuit, _file: Path, ours: Measurement) -> Measurement:
        try:
            from peer_aer import measure

            return measure(circuit, options.fusion, options.repeats, options.threads, ours.probes)
        except Exception as error:  # noqa: BLE001 - whatever a peer raises belongs in its row
            return Measurement(error=f"{type(error).__name__}: {error}")

    if options.peer == "custatevec":
        peer = CuStateVec(options.cuquantum, options.cuda, scratch)
        shots = options.shots if options.peer_shots else 0
        return lambda _circuit, file, _: peer.measure(file, options.fusion, options.repeats, shots)
    return aer if options.peer == "aer" else lambda *_: Measurement()


def measure_row(options: argparse.Namespace, circuit: Circuit, peer: Peer, scratch: Path) -> Row:
    file = circuit.write(scratch)
    ours = run_timer(
        options.timer, file, environment(options), repeats=options.repeats, shots=options.shots
    )
    theirs = peer(circuit, file, ours)
    state_bytes = 16 * 2**circuit.num_qubits
    for place, holds_state in (("host", "cpu"), ("device", "gpu")):
        if (peak := ours.figures.get(f"peak_{place}_bytes")) is not None:
            extra = peak - (state_bytes if options.device == holds_state else 0)
            ours.figures[f"{place}_bytes_over_state"] = extra
    timed = "seconds" in ours.figures and "seconds" in theirs.figures
    ratio = theirs.figures["seconds"] / ours.figures["seconds"] if timed else None
    agreed = agree(ours, theirs, circuit.num_qubits)
    return Row(circuit.family, circuit.num_qubits, len(circuit.gates), ours, theirs, ratio, agreed)


def measure_startup(options: argparse.Namespace, scratch: Path) -> dict[str, Measurement]:
    """Two fresh processes share a cache folder that starts empty."""
    file = Circuit("empty", 1, []).write(scratch)
    settings = {**environment(options), "PRISM_GPU_CACHE_DIR": str(scratch / "cache")}
    return {name: run_timer(options.timer, file, settings, repeats=1) for name in ("cold", "warm")}


COLUMNS: dict[str, Callable[[Row], str]] = {
    "circuit": lambda row: row.family,
    "qubits": lambda row: str(row.qubits),
    "gates": lambda row: str(row.gates),
    "  ours ms": lambda row: cell(row.ours, "seconds"),
    "  peer ms": lambda row: cell(row.peer, "seconds"),
    " ratio": lambda row: f"{row.ratio:.2f}" if row.ratio else "-",
    "agree": lambda row: {None: "-", True: "yes", False: "NO"}[row.agree],
    "passes": lambda row: cell(row.ours, "passes", 1, 0),
    " full": lambda row: cell(row.ours, "full_passes", 1, 1),
    "steps": lambda row: cell(row.ours, "steps", 1, 0),
    "plan ms": lambda row: cell(row.ours, "planning_seconds"),
    "shots ms": lambda row: cell(row.ours, "sample_seconds"),
    "peer shots": lambda row: cell(row.peer, "sample_seconds"),
    "host +MiB": lambda row: cell(row.ours, "host_bytes_over_state", MEBIBYTE, 0),
    "GPU +MiB": lambda row: cell(row.ours, "device_bytes_over_state", MEBIBYTE, 0),
    "peer setting": lambda row: row.peer.setting or "-",
}


def print_row(row: Row) -> None:
    print_cells(COLUMNS, row)
    for name, result in (("prismgpu", row.ours), ("the peer", row.peer)):
        if result.error:
            print(f"    {name} failed: {result.error}", flush=True)


def print_startup(name: str, result: Measurement) -> None:
    total, module = cell(result, "start_seconds"), cell(result, "module_seconds")
    times = f"{total} ms, of which the kernel module {module} ms"
    print(f"{name} start: {result.error or times}", flush=True)


def main() -> int:
    options = parse_arguments()
    if options.write_gates:
        options.write_gates.mkdir(parents=True, exist_ok=True)
        for circuit in circuits(options):
            print(circuit.write(options.write_gates))
        return 0

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        startup = measure_startup(options, scratch) if options.startup else {}
        for name, result in startup.items():
            print_startup(name, result)
        peer = choose_peer(options, scratch)
        print("  ".join(COLUMNS), flush=True)
        for circuit in circuits(options):
            rows.append(measure_row(options, circuit, peer, scratch))
            print_row(rows[-1])

    if options.json:
        names = ("device", "threads", "seed", "repeats", "shots", "peer")
        results = {name: getattr(options, name) for name in names}
        results["startup"] = {name: asdict(result) for name, result in startup.items()}
        results["rows"] = [asdict(row) for row in rows]
        options.json.write_text(json.dumps(results, indent=2) + "\n")
    ours = [*startup.values(), *(row.ours for row in rows)]
    return int(any(result.error for result in ours) or any(row.agree is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
