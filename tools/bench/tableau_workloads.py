"""The tableau benchmark's circuits, in Stim's format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

INVERSES = {"H": "H", "S": "S_DAG", "SQRT_X": "SQRT_X_DAG"}

Point = tuple[int, int]
Step = tuple[str, list[int]]


@dataclass(frozen=True)
class Workload:
    lines: list[str]
    # Whether a measurement record is possible, where that can be told without simulating.
    is_right: Callable[[str], bool] | None = None

    def write(self, path: Path) -> Path:
        path.write_text("\n".join(self.lines) + "\n")
        return path


def line(gate: str, qubits: Iterable[int]) -> str:
    return " ".join([gate, *map(str, qubits)])


def random_steps(num_qubits: int, layers: int, rng: Generator) -> Iterator[Step]:
    """A layer is one of H, S or SQRT_X on every qubit, then CX on a random pairing."""
    for _ in range(layers):
        choices = rng.integers(len(INVERSES), size=num_qubits)
        for index, gate in enumerate(INVERSES):
            yield gate, np.flatnonzero(choices == index).tolist()
        yield "CX", rng.permutation(num_qubits)[: num_qubits // 2 * 2].tolist()


def random_layers(num_qubits: int, layers: int, rng: Generator, measure_all: bool) -> Workload:
    lines = [line(*step) for step in random_steps(num_qubits, layers, rng)]
    return Workload([*lines, line("M", range(num_qubits if measure_all else 1))])


def mirror(num_qubits: int, layers: int, rng: Generator) -> Workload:
    """Random layers and their inverse return a random basis state, at any size."""
    bits = rng.integers(2, size=num_qubits)
    steps = list(random_steps(num_qubits, layers // 2, rng))
    lines = [line("X", np.flatnonzero(bits).tolist()), *(line(*step) for step in steps)]
    lines += [line(INVERSES.get(gate, gate), qubits) for gate, qubits in reversed(steps)]
    expected = "".join(map(str, bits))
    return Workload([*lines, line("M", range(num_qubits))], lambda record: record == expected)


def surface_code(distance: int, _layers: int, _rng: Generator) -> Workload:
    """A noiseless Z memory in the rotated code, for as many rounds as its distance.

    Data qubits sit at odd coordinates and checks at even ones, numbered together row by row."""
    edge = 2 * distance
    data = {(x, y) for x in range(1, edge, 2) for y in range(1, edge, 2)}
    corners = [(x, y) for y in range(0, edge + 1, 2) for x in range(0, edge + 1, 2)]
    x_checks = {(x, y) for x, y in corners if (x + y) % 4 == 2 and 0 < x < edge}
    z_checks = {(x, y) for x, y in corners if (x + y) % 4 == 0 and 0 < y < edge}
    points = sorted(data | x_checks | z_checks, key=lambda point: (point[1] // 2, point[0]))
    index = {point: i for i, point in enumerate(points)}
    checks = [point for point in points if point not in data]
    data_order = [point for point in points if point in data]

    def on(gate: str, chosen: Iterable[Point]) -> str:
        return line(gate, (index[point] for point in chosen))

    def couplings(dx: int, dy: int) -> Iterator[Point]:
        for x, y in checks:
            if (x, y) in x_checks and (x + dx, y + dy) in data:
                yield from ((x, y), (x + dx, y + dy))
            elif (x, y) in z_checks and (x + dy, y + dx) in data:
                yield from ((x + dy, y + dx), (x, y))

    def is_right(record: str) -> bool:
        """Every round repeats the first, whose Z checks are 0, as are those of the data."""
        first, final = record[: len(checks)], record[distance * len(checks) :]
        if record != first * distance + final or len(final) != len(data):
            return False
        ones = {
            point
            for point, bit in zip(checks + data_order, first + final, strict=True)
            if bit == "1"
        }
        around = [{(x + i, y + j) for i in (-1, 1) for j in (-1, 1)} for x, y in z_checks]
        logical = {(x, 1) for x in range(1, edge, 2)}
        return not ones & z_checks and all(len(ones & each) % 2 == 0 for each in [*around, logical])

    turn = on("H", (point for point in checks if point in x_checks))
    entangle = [on("CX", couplings(dx, dy)) for dx, dy in ((1, 1), (-1, 1), (1, -1), (-1, -1))]
    rounds = [f"REPEAT {distance} {{", turn, *entangle, turn, on("MR", checks), "}"]
    return Workload([on("R", points), *rounds, on("M", data_order)], is_right)


# Each takes a size, which is qubits or a code's distance, and a number of random layers.
FAMILIES: dict[str, Callable[[int, int, Generator], Workload]] = {
    "all": partial(random_layers, measure_all=True),
    "one": partial(random_layers, measure_all=False),
    "mirror": mirror,
    "surface": surface_code,
}


def generate(family: str, size: int, layers: int, seed: int) -> Workload:
    return FAMILIES[family](size, layers, np.random.default_rng(seed))
