"""The near-Clifford benchmark's circuits: files from a folder, their variants, and random ones."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tableau_workloads import line, random_steps

SUITES = {
    "published": [
        "msc_d3:postselect",
        "msc_d5:postselect",
        "msc_d5",
        "distillation",
        "coherent_surface_d3_r3",
        "coherent_surface_d5_r5",
        "ccz_d05",
        "ccz_d07",
    ],
    "variants": [
        "msc_d3:noise=10",
        "msc_d5:postselect:noise=0.5",
        "msc_d5:postselect:noise=3",
        "coherent_surface_d3_r3:noise=10",
        "msc_d3:postselect:faults=3",
        "msc_d5:postselect:faults=5",
    ],
    "random": [f"random{peak_k}" for peak_k in (6, 12, 16, 20)],
}
NOISY_GATES = re.compile(
    r"^\s*([XYZ]_ERROR|DEPOLARIZE\d|PAULI_CHANNEL_\d|HERALDED_\w+|E|(ELSE_)?CORRELATED_ERROR"
    r"|MR?[XYZ]?|MPP|MXX|MYY|MZZ)\((?P<arguments>[^)]*)\)",
    re.MULTILINE,
)
RANDOM_ROUNDS, RANDOM_LAYERS, RANDOM_NOISE = 6, 6, 0.001
MOST_RANDOM_K = 40


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    postselect: bool = False  # every detector; otherwise, each one's ones are counted
    faults: int | None = None  # how many noise sites fire in every shot

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.name.replace(':', '_')}.stim"
        path.write_text(self.text)
        return path


def random_clifford_t(peak_k: int, seed: int) -> str:
    """Each round has T on half of the qubits, noisy random layers, and MR on a few qubits.

    All but about that many qubits become active. Each outcome is a detector."""
    rng = np.random.default_rng([seed, peak_k])
    measured = max(1, peak_k // 6)
    qubits = peak_k + measured
    lines = []

    def some(count: int) -> list[int]:
        return [int(qubit) for qubit in rng.permutation(qubits)[:count]]

    def scramble() -> None:
        for gate, targets in random_steps(qubits, RANDOM_LAYERS, rng):
            lines.extend([line(gate, targets)] if targets else [])
            lines.extend([line(f"DEPOLARIZE2({RANDOM_NOISE})", targets)] if gate == "CX" else [])

    def measure(count: int) -> None:
        lines.append(line(f"MR({RANDOM_NOISE})", some(count)))
        lines.extend(f"DETECTOR rec[-{back}]" for back in range(count, 0, -1))

    scramble()
    for round_number in range(1, RANDOM_ROUNDS + 1):
        lines.append(line("T", some(qubits // 2)))
        scramble()
        measure(qubits if round_number == RANDOM_ROUNDS else measured)
    return "\n".join([*lines, "OBSERVABLE_INCLUDE(0) rec[-1] rec[-2]"]) + "\n"


def scale_noise(text: str, factor: float) -> str:
    def scale(gate: re.Match[str]) -> str:
        scaled = (f"{float(each) * factor:.12g}" for each in gate["arguments"].split(","))
        return f"{gate[0].partition('(')[0]}({', '.join(scaled)})"

    return NOISY_GATES.sub(scale, text)


def read(source: str, folder: Path, seed: int) -> str:
    if generated := re.fullmatch(r"random(\d+)", source):
        if not 1 <= int(generated[1]) <= MOST_RANDOM_K:
            raise ValueError(f"a random circuit's k is from 1 to {MOST_RANDOM_K}")
        return random_clifford_t(int(generated[1]), seed)
    files = [path for path in folder.glob("*.stim") if path.name.startswith(source)]
    if len(files) != 1:
        raise ValueError(f"{len(files)} .stim files in {folder} start with {source}")
    text = files[0].read_text()
    # The published CCZ rates are for perfect T states.
    return text.replace("E(0.125)", "E(0)") if source.startswith("ccz") else text


def parse(name: str, folder: Path, seed: int) -> Workload:
    """Raises ValueError."""
    source, *rest = name.split(":")
    text, postselect, faults = read(source, folder, seed), False, None
    for part in rest:
        key, _, value = part.partition("=")
        if part == "postselect":
            postselect = True
        elif key == "noise" and float(value) >= 0:
            text = scale_noise(text, float(value))
        elif key == "faults" and int(value) >= 0:
            faults = int(value)
        else:
            raise ValueError(f"{name} has the unknown or negative part '{part}'")
    return Workload(name, text, postselect, faults)


def add_arguments(parser: argparse.ArgumentParser, default: list[str]) -> None:
    parser.add_argument("folder", type=Path, help="of .stim files")
    parser.add_argument(
        "--circuits",
        nargs="+",
        default=default,
        help=f"a suite ({', '.join(SUITES)}); or the start of a file's name, or randomK for a "
        "Clifford+T circuit with about K active qubits, with any of :postselect for every "
        "detector, :noise=FACTOR to scale the noise, and :faults=N for exactly N in each shot",
    )


def chosen(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Workload]:
    names = dict.fromkeys(name for each in options.circuits for name in SUITES.get(each, [each]))
    try:
        return [parse(name, options.folder, options.seed) for name in names]
    except (OSError, ValueError) as error:
        parser.error(f"--circuits: {error}")
