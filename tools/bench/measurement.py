"""What timing an engine gives, and how to get it from a timer program."""

import math
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

TOLERANCE = 1e-9


@dataclass
class Measurement:
    """An engine that fails part of the way keeps the figures that it had reached."""

    setting: str = ""
    figures: dict[str, float] = field(default_factory=dict)
    # Probabilities, keyed "qubit:Q" for a qubit being 1 and "index:I" for a basis state.
    probes: dict[str, float] = field(default_factory=dict)
    seconds_by_setting: dict[str, float | None] = field(default_factory=dict)
    error: str = ""


def fastest(candidates: Sequence[Measurement]) -> Measurement:
    best = min(candidates, key=lambda candidate: candidate.figures.get("seconds", math.inf))
    best.seconds_by_setting = {each.setting: each.figures.get("seconds") for each in candidates}
    return best


def probed(probes: Iterable[str], kind: str) -> list[int]:
    return [int(name.split(":")[1]) for name in probes if name.startswith(kind + ":")]


def agree(ours: Measurement, peer: Measurement, num_qubits: int) -> bool | None:
    """None if there is nothing to compare. Basis states are judged against a typical amplitude."""
    shared = ours.probes.keys() & peer.probes.keys()
    if not shared:
        return None

    def value(probes: dict[str, float], name: str) -> float:
        return math.sqrt(probes[name] * 2**num_qubits) if name.startswith("index") else probes[name]

    return all(
        math.isclose(
            value(ours.probes, name), value(peer.probes, name), rel_tol=TOLERANCE, abs_tol=TOLERANCE
        )
        for name in shared
    )


def run_timer(
    timer: Path, circuit_file: Path, environment: Mapping[str, str], **flags: int | Path
) -> Measurement:
    command = [
        timer.absolute(),
        *(f"--{name}={value}" for name, value in flags.items()),
        circuit_file,
    ]
    done = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    result = Measurement()
    for line in done.stdout.splitlines():
        name, value = line.split()
        (result.probes if ":" in name else result.figures)[name] = float(value)
    if done.returncode:
        result.error = done.stderr.strip() or f"the timer ended with status {done.returncode}"
    return result
