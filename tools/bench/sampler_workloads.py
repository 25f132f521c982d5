"""The sampling benchmark's circuits. Stim generates the codes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import stim
from tableau_workloads import INVERSES, line, random_steps

BIAS = 100  # how much likelier a Pauli of only Zs is than any other
FLAGS = {"raw": "measurements", "dem": "model"}


@dataclass
class Workload:
    name: str
    family: str
    size: int
    rounds: int
    noise: float = 0.001
    input: str = "detectors"  # or "measurements", or "model" for the circuit's error model
    compile_only: bool = False


def code(task: str, workload: Workload, _seed: int) -> str:
    circuit = stim.Circuit.generated(
        task,
        distance=workload.size,
        rounds=workload.rounds,
        after_clifford_depolarization=workload.noise,
        before_round_data_depolarization=workload.noise,
        before_measure_flip_probability=workload.noise,
        after_reset_flip_probability=workload.noise,
    )
    return f"{circuit}\n"


surface = partial(code, "surface_code:rotated_memory_z")


def biased(workload: Workload, seed: int) -> str:
    """The surface code, with Z-biased Pauli channels in place of depolarization."""
    text = surface(workload, seed)
    for qubits, only_z in ((1, {3}), (2, {3, 12, 15})):
        weights = [BIAS if pauli in only_z else 1 for pauli in range(1, 4**qubits)]
        arguments = ", ".join(repr(workload.noise * each / sum(weights)) for each in weights)
        text = re.sub(rf"DEPOLARIZE{qubits}\(.*\)", f"PAULI_CHANNEL_{qubits}({arguments})", text)
    return text


def heralded(workload: Workload, seed: int) -> str:
    """The surface code, with a heralded erasure and its detector in place of each DEPOLARIZE1."""
    lines: list[str] = []
    places: list[int] = []  # of the original measurements, in the new record
    length = 0

    def move(lookback: re.Match[str]) -> str:
        return f"rec[{places[int(lookback[1])] - length}]"

    # Unrolled, because the heralds give the first round other lookbacks than the rest.
    for step in stim.Circuit(surface(workload, seed)).flattened():
        if step.name == "DEPOLARIZE1":
            count = len(step.targets_copy())
            lines.append(str(step).replace("DEPOLARIZE1", "HERALDED_ERASE"))
            lines += [f"DETECTOR rec[-{back}]" for back in range(count, 0, -1)]
        else:
            count = step.num_measurements
            lines.append(re.sub(r"rec\[(-\d+)\]", move, str(step)))
            places += range(length, length + count)
        length += count
    return "\n".join(lines) + "\n"


def random_layers(workload: Workload, seed: int) -> str:
    """Random layers with noise on every CX. A twentieth of the qubits is measured after each."""
    rng = np.random.default_rng(seed)
    qubits = range(workload.size)
    lines = [line("R", qubits)]
    for gate, targets in random_steps(workload.size, workload.rounds, rng):
        lines += [line(gate, targets)] if targets else []
        if gate == "CX":
            lines.append(line(f"DEPOLARIZE2({workload.noise})", targets))
            lines.append(line("M", rng.permutation(qubits)[: workload.size // 20 + 1].tolist()))
    return "\n".join([*lines, line("M", qubits)]) + "\n"


def random_mirror(workload: Workload, seed: int) -> str:
    """Noisy random layers and their inverse, with a detector for each qubit."""
    steps = list(random_steps(workload.size, workload.rounds // 2, np.random.default_rng(seed)))
    lines = [line("R", range(workload.size))]
    for gate, targets in steps + [(INVERSES.get(gate, gate), on) for gate, on in reversed(steps)]:
        lines += [line(gate, targets)] if targets else []
        lines += [line(f"DEPOLARIZE2({workload.noise})", targets)] if gate == "CX" else []
    lines.append(line("M", range(workload.size)))
    lines += [f"DETECTOR rec[-{back}]" for back in range(workload.size, 0, -1)]
    return "\n".join(lines) + "\n"


FAMILIES: dict[str, Callable[[Workload, int], str]] = {
    "surface": surface,
    "color": partial(code, "color_code:memory_xyz"),
    "repetition": partial(code, "repetition_code:memory"),
    "biased": biased,
    "heralded": heralded,
    "random": random_layers,
    "mirror": random_mirror,
}


def parse(name: str) -> Workload:
    """FAMILY:SIZE, then any of :p=NOISE, :rounds=N, :raw, :dem and :compile. Raises ValueError."""
    family, size, *rest = name.split(":")
    if family not in FAMILIES or int(size) < 2:
        raise ValueError(name)
    workload = Workload(name, family, int(size), int(size))
    if family == "random":
        workload.input = "measurements"
    for key, _, value in (part.partition("=") for part in rest):
        if key == "p" and 0 <= float(value) <= 0.5:
            workload.noise = float(value)
        elif key == "rounds" and int(value) >= 2:
            workload.rounds = int(value)
        elif key in FLAGS and family != "random":
            workload.input = FLAGS[key]
        elif key == "compile":
            workload.compile_only = True
        else:
            raise ValueError(name)
    return workload


def write(workload: Workload, seed: int, folder: Path) -> tuple[Path, Path]:
    """The circuit's file, and the one that prismgpu reads."""
    text = FAMILIES[workload.family](workload, seed)
    circuit = folder / f"{workload.name.replace(':', '_')}.stim"
    circuit.write_text(text)
    if workload.input != "model":
        return circuit, circuit
    model = circuit.with_suffix(".dem")
    stim.Circuit(text).detector_error_model(approximate_disjoint_errors=True).to_file(model)
    return circuit, model
