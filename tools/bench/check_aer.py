#!/usr/bin/env python3
"""Checks `prismgpu run` against Qiskit Aer on every OpenQASM 2 file under a folder.

Amplitudes are compared, up to a global phase, if nothing is random before the final measurements.
Counts always go through a two-sample test. The exit status is 1 if any file disagrees."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit_aer import AerSimulator

DEFAULT_COMMAND = Path(__file__).resolve().parents[2] / "build/tools/prismgpu/prismgpu"
AMPLITUDE_TOLERANCE = 1e-10
PERMUTATIONS = 9999
# The observed split is the most extreme of all: for equal distributions, once in 5,000 files.
FAILING_P = 2 / (PERMUTATIONS + 1)

Counts = dict[str, int]


class RunError(Exception):
    pass


def run_ours(options: argparse.Namespace, file: Path, *flags: str) -> Counts:
    command = [str(options.prismgpu.absolute()), "run", f"--in={file}", f"--seed={options.seed}"]
    command += [f"--device={options.device}", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RunError(done.stderr.strip() or f"status {done.returncode}")
    counts: Counts = json.loads(done.stdout)["counts"]
    return counts


def unitary_part(circuit: QuantumCircuit) -> QuantumCircuit | None:
    """The gates before the final measurements, or None if the state there is not a fixed one."""
    gates = circuit.copy_empty_like()
    touched, measured = set(), set()
    for instruction in circuit.data:
        qubits = set(instruction.qubits)
        if instruction.name == "measure":
            measured |= qubits
        elif instruction.name == "barrier":
            continue
        elif instruction.is_control_flow() or qubits & measured:
            return None
        elif instruction.name != "reset":
            touched |= qubits
            gates.append(instruction)
        elif qubits & touched:
            return None
    return gates


def amplitude_error(ours: NDArray[np.complex128], theirs: NDArray[np.complex128]) -> float:
    """OpenQASM 2 leaves the global phase undefined."""
    if ours.shape != theirs.shape:
        return float("inf")
    phase = np.exp(1j * np.angle(np.vdot(theirs, ours)))
    return float(np.abs(ours - phase * theirs).max())


def two_sample_p(ours: Counts, theirs: Counts, seed: int) -> float:
    """A permutation test, which is valid however sparse the counts are.

    Pearson's statistic has no power when few outcomes repeat, so a second statistic looks at each
    bit's frequency and each pair of neighbouring bits' parity. The smaller p-value is doubled."""
    keys = sorted(ours.keys() | theirs.keys())
    if len({len(key) for key in keys}) > 1 or sum(ours.values()) != sum(theirs.values()):
        return 0.0
    first = np.array([ours.get(key, 0) for key in keys])
    pooled = first + np.array([theirs.get(key, 0) for key in keys])
    bits = np.array([[digit == "1" for digit in key] for key in keys])
    features = np.hstack([bits, bits[:, 1:] ^ bits[:, :-1]]).astype(float)
    ones = pooled @ features
    spread = np.sqrt(np.maximum(ones * (pooled.sum() - ones), 1))

    def statistics(split: NDArray[np.int64]) -> NDArray[np.float64]:
        excess = 2 * split - pooled
        return np.array([(excess**2 / pooled).sum(), (abs(excess @ features) / spread).max()])

    rng = np.random.default_rng(seed)
    observed = statistics(first) * (1 - 1e-9)  # ties must count, however they round
    as_extreme = np.ones(2)
    for _ in range(PERMUTATIONS):
        as_extreme += statistics(rng.multivariate_hypergeometric(pooled, first.sum())) >= observed
    return min(1.0, 2 * float(as_extreme.min()) / (PERMUTATIONS + 1))


def check_file(
    options: argparse.Namespace, file: Path, circuit: QuantumCircuit
) -> tuple[bool, str]:
    backend = AerSimulator(method="statevector", precision="double", enable_truncation=False)

    def unrolled(source: QuantumCircuit) -> QuantumCircuit:
        return transpile(source, backend, optimization_level=0)

    error = p_value = None
    shots = options.shots
    if (gates := unitary_part(circuit)) is not None:
        gates = unrolled(gates)
        gates.save_statevector()
        theirs = np.asarray(backend.run(gates, shots=1).result().get_statevector())
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "state.npy"
            run_ours(options, file, "--shots=1", f"--state_out={path}")
            error = amplitude_error(np.load(path, mmap_mode="r"), theirs)
    elif circuit.num_qubits > options.wide_qubits:
        shots = options.wide_shots

    if "measure" in circuit.count_ops():
        counts = run_ours(options, file, f"--shots={shots}")
        job = backend.run(unrolled(circuit), shots=shots, seed_simulator=options.seed)
        p_value = two_sample_p(counts, job.result().get_counts(), options.seed)

    agrees = (error is None or error <= AMPLITUDE_TOLERANCE) and (
        p_value is None or p_value > FAILING_P
    )
    amplitudes = "-" if error is None else f"{error:.1e}"
    sampled = f"{'-':>6} {'-':>7}" if p_value is None else f"{shots:6} {p_value:7.4f}"
    return agrees, f"{circuit.num_qubits:6} {amplitudes:>10} {sampled}"


def judge(options: argparse.Namespace, file: Path) -> tuple[str, str]:
    """A verdict, and the details to show with it."""
    try:
        circuit = qasm2.load(file, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    except qasm2.QASM2ParseError as error:
        return "unchecked", f"Qiskit refuses it: {error}"
    if circuit.num_qubits > options.max_qubits:
        return "too wide", f"{circuit.num_qubits:6}"
    try:
        agrees, details = check_file(options, file, circuit)
    except RunError as error:
        return "FAILS", str(error)
    return "agrees" if agrees else "DIFFERS", details


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--prismgpu", type=Path, default=DEFAULT_COMMAND, help="the command to check")
    add("--device", choices=["auto", "cpu", "gpu"], default="auto")
    add("--max_qubits", type=int, default=26)
    add("--shots", type=int, default=4000)
    add("--wide_qubits", type=int, default=16, help="see --wide_shots")
    add(
        "--wide_shots",
        type=int,
        default=200,
        help="for wider circuits with mid-circuit randomness, which Aer reruns for every shot",
    )
    add("--seed", type=int, default=1)
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.qasm"))
    if not files:
        parser.error(f"there are no .qasm files under {options.folder}")
    if not options.prismgpu.is_file():
        parser.error(f"{options.prismgpu} is missing: build the project, or give --prismgpu")

    print(f"{'file':32} {'verdict':9} qubits amplitudes  shots p-value")
    verdicts: Counter[str] = Counter()
    for file in files:
        verdict, details = judge(options, file)
        verdicts[verdict] += 1
        print(f"{file.name:32} {verdict:9} {details}", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items()))
    return int(verdicts["FAILS"] + verdicts["DIFFERS"] > 0)


if __name__ == "__main__":
    sys.exit(main())
