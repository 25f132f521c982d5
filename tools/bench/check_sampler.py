#!/usr/bin/env python3
"""Checks the shared library's sampler against Stim's on Stim's generated error-correcting codes.

Both sample each circuit's detectors, its raw measurements and its error model. Fisher's exact test
compares how often each bit is 1, and each pair of bits is both 1 or differs; the Kolmogorov-Smirnov
test compares the number of ones in a shot. Each p-value is multiplied by the number of comparisons
in its line (Bonferroni), and a line fails below --alpha over the number of lines.
The exit status is 1 if any does."""

import argparse
import itertools
import os
import sys
from pathlib import Path

import numpy as np
import stim
from shot_checks import DEFAULT_LIBRARY, CheckError, Library, Packed, Shots, compare

CODES = [
    "surface_code:rotated_memory_x",
    "surface_code:unrotated_memory_z",
    "color_code:memory_xyz",
    "repetition_code:memory",
]
KINDS = ["measurements", "detectors", "model"]


def sample_stim(circuit: stim.Circuit, kind: str, shots: int, seed: int) -> tuple[str, int, Packed]:
    """Returns the text that was sampled, the bits in a shot, and the shots."""
    if kind == "measurements":
        rows = circuit.compile_sampler(seed=seed).sample(shots, bit_packed=True)
        return str(circuit), circuit.num_measurements, rows
    bits = circuit.num_detectors + circuit.num_observables
    if kind == "detectors":
        sampler = circuit.compile_detector_sampler(seed=seed)
        return str(circuit), bits, sampler.sample(shots, append_observables=True, bit_packed=True)
    model = circuit.detector_error_model()
    detectors, observables, _ = model.compile_sampler(seed=seed).sample(shots)
    return str(model), bits, np.packbits(np.hstack([detectors, observables]), 1, bitorder="little")


def check_all(library: Library, options: argparse.Namespace) -> int:
    lines = list(itertools.product(CODES, options.distances, options.noise, KINDS))
    failures = 0
    print(f"{'code':32} distance    noise {'of':12}  bits comparisons largest z adjusted p")
    for index, (code, distance, noise, kind) in enumerate(lines):
        circuit = stim.Circuit.generated(
            code,
            distance=distance,
            rounds=options.rounds,
            after_clifford_depolarization=noise,
            before_round_data_depolarization=noise,
            before_measure_flip_probability=noise,
            after_reset_flip_probability=noise,
        )
        seed = options.seed * len(lines) + index
        text, bits, theirs = sample_stim(circuit, kind, options.shots, seed)
        ours = library.sample(text, kind, bits, Shots(shots=options.shots, seed=seed))
        comparisons, z, p = compare(ours, theirs, bits)
        differs = p < options.alpha / len(lines)
        failures += differs
        print(
            f"{code:32} {distance:8} {noise:8g} {kind:12} {bits:5} {comparisons:11} {z:9.2f}"
            f" {p:10.2g}{'  DIFFERS' if differs else ''}",
            flush=True,
        )
    print(f"{failures} of {len(lines)} differ from Stim {stim.__version__}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=DEFAULT_LIBRARY, help="the shared library to check")
    add("--device", choices=["cpu", "gpu"], default="cpu")
    add("--distances", type=int, nargs="+", default=[3, 5])
    add("--rounds", type=int, default=6)
    add("--noise", type=float, nargs="+", default=[1e-4, 1e-3, 0.01, 0.1, 0.5])
    add("--shots", type=int, default=200_000, help="from each sampler, for each line")
    add("--alpha", type=float, default=1e-3, help="the most likely that a right sampler fails")
    add("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.shots < 1 or options.seed < 0:
        parser.error("--shots must be positive, and --seed not negative")
    if not options.library.is_file():
        parser.error(f"{options.library} is missing: build the project, or give --library")
    os.environ["PRISM_GPU_MODE"] = "force" if options.device == "gpu" else "off"
    try:
        return int(check_all(Library(options.library), options) > 0)
    except (CheckError, ValueError) as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
