"""Qiskit Aer's statevector method in double precision, by its own clock.

Nothing is transpiled and no state is copied out. Aer allocates its state in every run, and its
clock includes that."""

import statistics
from collections.abc import Iterable, Sequence

import numpy as np
from families import Circuit
from measurement import Measurement, fastest, probed
from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate, UnitaryGate
from qiskit_aer import AerSimulator


def to_qiskit(circuit: Circuit) -> QuantumCircuit:
    result = QuantumCircuit(circuit.num_qubits)
    for gate in circuit.gates:
        if gate.kind.startswith("matrix"):
            result.append(UnitaryGate(gate.entries), gate.qubits)
        elif gate.kind.startswith("diagonal"):
            result.append(DiagonalGate(gate.entries.tolist()), gate.qubits)
        elif gate.kind == "cphase":
            result.cp(np.angle(gate.entries[1]), *gate.qubits)
        else:
            getattr(result, gate.kind)(*gate.qubits)
    return result


def simulator(threads: int, fusion_size: int) -> AerSimulator:
    """A fusion size of 0 is Aer's default, and 1 switches fusion off."""
    return AerSimulator(
        method="statevector",
        precision="double",
        max_parallel_threads=threads,
        enable_truncation=False,
        fusion_enable=fusion_size != 1,
        **({"fusion_max_qubit": fusion_size} if fusion_size > 1 else {}),
    )


def seconds_to_run(backend: AerSimulator, circuit: QuantumCircuit) -> float:
    result = backend.run(circuit, shots=1).result()
    if not result.success:
        raise RuntimeError(result.status)
    return float(result.results[0].time_taken)


def probe(backend: AerSimulator, gates: QuantumCircuit, names: Iterable[str]) -> dict[str, float]:
    circuit = gates.copy()
    qubits, indices = probed(names, "qubit"), probed(names, "index")
    for qubit in qubits:
        circuit.save_probabilities([qubit], label=f"qubit:{qubit}")
    for index in indices:
        circuit.save_amplitudes_squared([index], label=f"index:{index}")
    data = backend.run(circuit, shots=1).result().data()
    return {name: float(data[name][-1]) for name in names}


def measure(
    circuit: Circuit, fusion_sizes: Sequence[int], repeats: int, threads: int, probes: Iterable[str]
) -> Measurement:
    gates = to_qiskit(circuit)
    timed = gates.copy()
    timed.save_amplitudes_squared([0])  # without any output, Aer would not have to run the gates
    candidates = []
    for size in fusion_sizes:
        backend = simulator(threads, size)
        name = {0: "default", 1: "off"}.get(size, size)
        result = Measurement(f"fusion {name}", probes=probe(backend, gates, probes))  # the warm-up
        times = [seconds_to_run(backend, timed) for _ in range(repeats)]
        result.figures["seconds"] = statistics.median(times)
        candidates.append(result)
    return fastest(candidates)
