#!/usr/bin/env python3
"""Checks the shared library's tableau against Stim's simulator on seeded random circuits.

Both are given the same outcomes for random measurements. Records, expectations and the canonical
final stabilizers must be equal. Every Clifford gate of the installed Stim is used, by its name.
The exit status is 1 if anything differs."""

import argparse
import ctypes
import os
import random
import sys
from collections import Counter
from pathlib import Path

import stim

DEFAULT_LIBRARY = Path(__file__).resolve().parents[2] / "build/src/libprismgpu.so"
GATES = {
    name: 1 if gate.is_single_qubit_gate else 2
    for name, gate in sorted(stim.gate_data().items())
    if gate.is_unitary and not gate.takes_pauli_targets
}
PAULI_CODES = {"X": 1, "Z": 2, "Y": 3}
RECORD_ONE, RECORD_RANDOM = 1, 2

Product = dict[int, str]


class CheckError(Exception):
    pass


def words(values: list[int]) -> tuple[object, ctypes.c_size_t]:
    return (ctypes.c_uint32 * len(values))(*values), ctypes.c_size_t(len(values))


def terms(product: Product) -> tuple[object, ctypes.c_size_t]:
    array, _ = words([x for qubit, pauli in product.items() for x in (qubit, PAULI_CODES[pauli])])
    return array, ctypes.c_size_t(len(product))


class Twin:
    """Our tableau and Stim's. Ours is read only now and then, so that its queue grows long."""

    def __init__(self, library: ctypes.CDLL, qubits: int, seed: str, used: Counter[str]) -> None:
        self.library, self.qubits, self.used = library, qubits, used
        self.rng = random.Random(seed)
        self.ours = ctypes.c_void_p()
        self.check(library.prism_tableau_create(None, qubits, ctypes.byref(self.ours)))
        self.theirs = stim.TableauSimulator()
        self.theirs.set_num_qubits(qubits)
        self.record = bytearray()

    def check(self, status: int) -> None:
        if status:
            raise CheckError(self.library.prism_last_error().decode())

    def call(self, name: str, *arguments: object) -> None:
        self.check(getattr(self.library, f"prism_tableau_{name}")(self.ours, *arguments))

    def draw_qubits(self, most: int) -> list[int]:
        return self.rng.sample(range(self.qubits), self.rng.randint(1, min(most, self.qubits)))

    def draw_product(self) -> Product:
        qubits = self.draw_qubits(self.rng.choice([3, 3, self.qubits]))
        return {qubit: self.rng.choice("XYZ") for qubit in qubits}

    def observable(self, product: Product) -> stim.PauliString:
        observable = stim.PauliString(self.qubits)
        for qubit, pauli in product.items():
            observable[qubit] = pauli
        return observable

    def their_outcome(self, product: Product, forced: int) -> int:
        """Collapses Stim's state, and returns the entry that our record should get."""
        observable = self.observable(product)
        if expectation := self.theirs.peek_observable_expectation(observable):
            return RECORD_ONE if expectation < 0 else 0
        self.theirs.postselect_observable(observable, desired_value=bool(forced))
        return RECORD_RANDOM | forced

    def gate(self) -> None:
        name = self.rng.choice(list(GATES))
        qubits = self.draw_qubits(self.qubits)
        qubits = qubits[len(qubits) % GATES[name] :]
        gate = ctypes.c_int()
        self.check(self.library.prism_clifford_from_name(name.encode(), ctypes.byref(gate)))
        self.call("apply", gate, *words(qubits))
        self.theirs.do(stim.CircuitInstruction(name, qubits))
        self.used[name] += len(qubits) // GATES[name]

    def product_phase(self) -> None:
        product, inverse = self.draw_product(), self.rng.random() < 0.5
        self.call("apply_product_phase", *terms(product), ctypes.c_bool(inverse))
        targets = stim.target_combined_paulis(self.observable(product))
        self.theirs.do(stim.CircuitInstruction("SPP_DAG" if inverse else "SPP", targets))

    def collapse(self) -> None:
        kind = self.rng.choice(["measure", "reset", "measure_reset"])
        basis = self.rng.choice("XYZ")
        qubits = self.draw_qubits(self.rng.choice([2, 2, 2, self.qubits]))
        forced = bytes(self.rng.getrandbits(1) for _ in qubits)
        self.call(kind, PAULI_CODES[basis], *words(qubits), forced)
        for qubit, outcome in zip(qubits, forced, strict=True):
            entry = self.their_outcome({qubit: basis}, outcome)
            if kind != "reset":
                self.record.append(entry)
            if kind != "measure":
                self.theirs.do(stim.CircuitInstruction(f"R{basis}", [qubit]))

    def measure_product(self) -> None:
        product, forced = self.draw_product(), self.rng.getrandbits(1)
        self.call("measure_product", *terms(product), bytes([forced]))
        self.record.append(self.their_outcome(product, forced))

    def feedback(self) -> None:
        if self.record:
            index = self.rng.randrange(max(0, len(self.record) - 5), len(self.record))
            pauli, qubit = self.rng.choice("XYZ"), self.rng.randrange(self.qubits)
            self.call("apply_if", ctypes.c_uint64(index), PAULI_CODES[pauli], qubit)
            if self.record[index] & RECORD_ONE:
                self.theirs.do(stim.CircuitInstruction(pauli, [qubit]))

    def compare(self) -> None:
        record = ctypes.create_string_buffer(len(self.record))
        self.call("read_record", ctypes.c_uint64(0), ctypes.c_uint64(len(record)), record)
        if record.raw != self.record:
            raise CheckError("the records differ")

        expected = self.theirs.canonical_stabilizers()
        for observable in (self.rng.choice(expected), self.observable(self.draw_product())):
            product = {q: "_XYZ"[observable[q]] for q in observable.pauli_indices()}
            value = ctypes.c_int()
            self.call("expectation", *terms(product), ctypes.byref(value))
            if value.value != self.theirs.peek_observable_expectation(self.observable(product)):
                raise CheckError(f"the expectations of {observable} differ")

        text = ctypes.create_string_buffer(self.qubits * (self.qubits + 2) + 1)
        self.call("stabilizers", 0, self.qubits, text)
        rows = [stim.PauliString(line) for line in text.value.decode().splitlines()]
        if stim.Tableau.from_stabilizers(rows).to_stabilizers(canonicalize=True) != expected:
            raise CheckError("the stabilizers differ")

    def run(self, steps: int) -> None:
        moves = [self.gate, self.product_phase, self.collapse, self.measure_product, self.feedback]
        for _ in range(2):
            for move in self.rng.choices(moves, weights=[16, 1, 2, 1, 1], k=steps // 2):
                move()
            self.compare()


def check_size(
    library: ctypes.CDLL, options: argparse.Namespace, qubits: int, used: Counter[str]
) -> int:
    """Prints a line for the size, and returns how many circuits differ."""
    failures = entries = drawn = 0
    for circuit in range(options.circuits):
        twin = Twin(library, qubits, f"{options.seed} {qubits} {circuit}", used)
        try:
            twin.run(options.steps)
        except CheckError as error:
            print(f"circuit {circuit} on {qubits} qubits: {error}")
            failures += 1
        library.prism_tableau_destroy(twin.ours)
        entries += len(twin.record)
        drawn += sum(entry >= RECORD_RANDOM for entry in twin.record)
    print(f"{qubits:6} {options.circuits:8} {entries:8} {drawn:8} {failures:6}", flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=DEFAULT_LIBRARY, help="the shared library to check")
    add("--device", choices=["cpu", "gpu"], default="cpu")
    add("--qubits", type=int, nargs="+", default=[1, 2, 5, 63, 64, 65, 127, 500])
    add("--circuits", type=int, default=10, help="for each size")
    add("--steps", type=int, default=300, help="instructions in each circuit")
    add("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(*options.qubits, options.circuits, options.steps) < 1:
        parser.error("--qubits, --circuits and --steps must be positive")
    if not options.library.is_file():
        parser.error(f"{options.library} is missing: build the project, or give --library")
    os.environ["PRISM_GPU_MODE"] = "force" if options.device == "gpu" else "off"
    library = ctypes.CDLL(str(options.library.absolute()))
    library.prism_last_error.restype = ctypes.c_char_p

    used: Counter[str] = Counter()
    print("qubits circuits outcomes   random differ")
    try:
        failures = sum(check_size(library, options, qubits, used) for qubits in options.qubits)
    except CheckError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"{used.total()} gates, of {len(+used)} of Stim {stim.__version__}'s {len(GATES)} kinds")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
