"""What timing an engine gives, and how to get it from a timer program."""

import math
import os
import signal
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


def run_workloads(
    command: Sequence[object], environment: Mapping[str, str], limit: float | None = None
) -> list[Measurement]:
    """Reads the lines of "name value" that a program prints. It is ended after `limit` seconds.

    The figure "workload" starts the measurement of that index. A failure belongs to the last."""
    results = [Measurement()]
    with subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        try:
            output, messages = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            process.kill()
            output, messages = process.communicate()[0], f"not finished in {limit:.3g} s"
    for line in output.splitlines():
        name, value = line.split()
        if name == "workload" and int(value) == len(results):
            results.append(Measurement())
        (results[-1].probes if ":" in name else results[-1].figures)[name] = float(value)
    if process.returncode == -signal.SIGALRM:
        results[-1].error = "not finished within its limit"
    elif process.returncode:
        results[-1].error = messages.strip() or f"the timer ended with status {process.returncode}"
    return results


def run_program(
    command: Sequence[object], environment: Mapping[str, str], limit: float | None = None
) -> Measurement:
    return run_workloads(command, environment, limit)[0]


def run_timer(
    timer: Path,
    circuit_file: Path,
    environment: Mapping[str, str],
    limit: float | None = None,
    **flags: int | str | Path,
) -> Measurement:
    options = (f"--{name}={value}" for name, value in flags.items())
    return run_program([timer.absolute(), *options, circuit_file], environment, limit)
