"""The benchmark's circuit families, as gate lists in the format that gate_file.h describes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Entries = NDArray[np.complex128]

GRID_WIDTH = 5
HADAMARD = np.array([[1, 1], [1, -1]], dtype=complex) / np.sqrt(2)


@dataclass(frozen=True)
class Gate:
    kind: str
    qubits: tuple[int, ...]
    entries: Entries


@dataclass(frozen=True)
class Circuit:
    family: str
    num_qubits: int
    gates: list[Gate]

    def write(self, folder: Path) -> Path:
        lines = [f"qubits {self.num_qubits}"]
        for gate in self.gates:
            numbers = gate.entries.ravel().view(float).tolist()
            lines.append(" ".join(map(str, [gate.kind, *gate.qubits, *numbers])))
        path = folder / f"{self.family}_{self.num_qubits}.gates"
        path.write_text("\n".join(lines) + "\n")
        return path


def fixed(kind: str, a: int, b: int) -> Gate:
    return Gate(kind, (a, b), np.empty(0, dtype=complex))


def rx(qubit: int, angle: float) -> Gate:
    c, s = np.cos(angle / 2), np.sin(angle / 2)
    return Gate("matrix1", (qubit,), np.array([[c, -1j * s], [-1j * s, c]]))


def ry(qubit: int, angle: float) -> Gate:
    c, s = np.cos(angle / 2), np.sin(angle / 2)
    return Gate("matrix1", (qubit,), np.array([[c, -s], [s, c]], dtype=complex))


def rz(qubit: int, angle: float) -> Gate:
    return Gate("diagonal1", (qubit,), np.exp(0.5j * angle * np.array([-1, 1])))


def rzz(a: int, b: int, angle: float) -> Gate:
    return Gate("diagonal2", (a, b), np.exp(0.5j * angle * np.array([-1, 1, 1, -1])))


def random_angle(rng: Generator) -> float:
    return rng.uniform(0, 2 * np.pi)


def random_unitary(rng: Generator, *qubits: int) -> Gate:
    """Haar-distributed: the QR factor of a Gaussian matrix, with R's phases moved into it."""
    shape = (2 ** len(qubits),) * 2
    q, r = np.linalg.qr(rng.normal(size=shape) + 1j * rng.normal(size=shape))
    return Gate(f"matrix{len(qubits)}", qubits, q * (r.diagonal() / abs(r.diagonal())))


def cubic_graph(n: int, rng: Generator) -> list[tuple[int, int]]:
    """A random 3-regular graph. For odd n one vertex has degree 2; below 4 it is complete."""
    if n < 4:
        return [(a, b) for b in range(n) for a in range(b)]
    while True:
        ends = rng.permutation(np.repeat(np.arange(n), 3))[: 3 * n // 2 * 2]
        edges = [(min(pair), max(pair)) for pair in ends.reshape(-1, 2).tolist()]
        if all(a != b for a, b in edges) and len(set(edges)) == len(edges):
            return edges


def grid_couplers(n: int, pattern: str) -> Iterator[tuple[int, int]]:
    """A and B are the two halves of the couplers within rows, C and D of those between rows."""
    for qubit in range(n):
        row, column = divmod(qubit, GRID_WIDTH)
        if pattern == "AB"[column % 2] and column + 1 < GRID_WIDTH and qubit + 1 < n:
            yield qubit, qubit + 1
        if pattern == "CD"[row % 2] and qubit + GRID_WIDTH < n:
            yield qubit, qubit + GRID_WIDTH


def qft(n: int, rng: Generator) -> Iterator[Gate]:
    """A random RY on each qubit, then the quantum Fourier transform with its swaps."""
    for qubit in range(n):
        yield ry(qubit, random_angle(rng))
    for target in reversed(range(n)):
        yield Gate("matrix1", (target,), HADAMARD)
        for control in reversed(range(target)):
            factor = np.exp(1j * np.pi / 2 ** (target - control))
            yield Gate("cphase", (control, target), np.array([1, factor]))
    for qubit in range(n // 2):
        yield fixed("swap", qubit, n - 1 - qubit)


def qv(n: int, rng: Generator) -> Iterator[Gate]:
    """Quantum volume: n layers of random two-qubit unitaries on a random pairing."""
    for _ in range(n):
        for pair in rng.permutation(n)[: n // 2 * 2].reshape(-1, 2).tolist():
            yield random_unitary(rng, *pair)


def qaoa(n: int, rng: Generator) -> Iterator[Gate]:
    """H, then 6 rounds of RZZ on a random 3-regular graph and RX."""
    edges = cubic_graph(n, rng)
    for qubit in range(n):
        yield Gate("matrix1", (qubit,), HADAMARD)
    for _ in range(6):
        gamma, beta = random_angle(rng), random_angle(rng)
        for a, b in edges:
            yield rzz(a, b, gamma)
        for qubit in range(n):
            yield rx(qubit, beta)


def grid(n: int, rng: Generator) -> Iterator[Gate]:
    """20 cycles of random one-qubit gates and CZ on a grid, in the coupler order ABCDCDAB."""
    for cycle in range(20):
        for qubit in range(n):
            yield random_unitary(rng, qubit)
        for a, b in grid_couplers(n, "ABCDCDAB"[cycle % 8]):
            yield fixed("cz", a, b)


def ladder(n: int, rng: Generator) -> Iterator[Gate]:
    """10 layers of RY, RZ and a chain of CX."""
    for _ in range(10):
        for qubit in range(n):
            yield ry(qubit, random_angle(rng))
            yield rz(qubit, random_angle(rng))
        for qubit in range(n - 1):
            yield fixed("cx", qubit, qubit + 1)


FAMILIES: dict[str, Callable[[int, Generator], Iterator[Gate]]] = {
    family.__name__: family for family in (qft, qv, qaoa, grid, ladder)
}


def generate(family: str, num_qubits: int, seed: int) -> Circuit:
    gates = FAMILIES[family](num_qubits, np.random.default_rng(seed))
    return Circuit(family, num_qubits, list(gates))
