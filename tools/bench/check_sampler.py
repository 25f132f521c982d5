#!/usr/bin/env python3
"""Checks the shared library's sampler against Stim's on Stim's generated error-correcting codes.

Both sample each circuit's detectors, its raw measurements and its error model. Fisher's exact test
compares how often each bit is 1, and each pair of bits is both 1 or differs; the Kolmogorov-Smirnov
test compares the number of ones in a shot. Each p-value is multiplied by the number of comparisons
in its line (Bonferroni), and a line fails below --alpha over the number of lines.
The exit status is 1 if any does."""

import argparse
import ctypes
import itertools
import os
import sys
from pathlib import Path

import numpy as np
import stim
from numpy.typing import NDArray
from scipy import stats

DEFAULT_LIBRARY = Path(__file__).resolve().parents[2] / "build/src/libprismgpu.so"
CODES = [
    "surface_code:rotated_memory_x",
    "surface_code:unrotated_memory_z",
    "color_code:memory_xyz",
    "repetition_code:memory",
]
KINDS = ["measurements", "detectors", "model"]
BLOCK_SHOTS = 1 << 14  # single precision counts these exactly

Packed = NDArray[np.uint8]
Counts = NDArray[np.int64]


class CheckError(Exception):
    pass


class CompileOptions(ctypes.Structure):
    _fields_ = (
        ("record", ctypes.c_int),
        ("reference_kind", ctypes.c_int),
        ("reference", ctypes.c_void_p),
        ("reference_bits", ctypes.c_uint64),
        ("sweep", ctypes.c_void_p),
        ("sweep_bits", ctypes.c_uint64),
    )


class Shots(ctypes.Structure):
    _fields_ = (
        ("shots", ctypes.c_uint64),
        ("first_shot", ctypes.c_uint64),
        ("seed", ctypes.c_uint64),
        ("chunk_shots", ctypes.c_uint64),
        ("progress", ctypes.c_void_p),
        ("progress_user", ctypes.c_void_p),
    )


class Library:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path.absolute()))
        self.library.prism_last_error.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, f"prism_{name}")(*arguments):
            raise CheckError(self.library.prism_last_error().decode())

    def compile(self, text: bytes, kind: str) -> ctypes.c_void_p:
        parsed, sampler = ctypes.c_void_p(), ctypes.c_void_p()
        form = "error_model" if kind == "model" else "circuit"
        self.call(f"{form}_parse", text, ctypes.c_size_t(len(text)), None, ctypes.byref(parsed))
        if kind == "model":
            self.call("sampler_from_error_model", None, parsed, False, ctypes.byref(sampler))
        else:
            options = CompileOptions(record=kind == "detectors")
            self.call("sampler_compile", None, parsed, ctypes.byref(options), ctypes.byref(sampler))
        getattr(self.library, f"prism_{form}_destroy")(parsed)
        return sampler

    def sample(self, text: str, kind: str, bits: int, shots: Shots) -> Packed:
        sampler = self.compile(text.encode(), kind)
        rows = np.empty((shots.shots, (bits + 7) // 8), np.uint8)
        data, stride = ctypes.c_void_p(rows.ctypes.data), ctypes.c_size_t(rows.shape[1])
        self.call("sampler_sample", sampler, ctypes.byref(shots), 0, data, stride)
        self.library.prism_sampler_destroy(sampler)
        return rows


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


def summarise(rows: Packed, bits: int) -> tuple[Counts, Counts]:
    """Returns how many shots had each event on one or two bits, and the ones in each shot."""
    both = np.zeros((bits, bits), np.int64)
    weights = []
    for start in range(0, len(rows), BLOCK_SHOTS):
        block = np.unpackbits(rows[start : start + BLOCK_SHOTS], 1, bits, bitorder="little")
        weights.append(block.sum(1, dtype=np.int64))
        values = block.astype(np.float32)
        both += (values.T @ values).astype(np.int64)
    ones = both.diagonal()
    i, j = np.triu_indices(bits, 1)
    events = np.concatenate([ones, both[i, j], ones[i] + ones[j] - 2 * both[i, j]])
    return events, np.concatenate(weights)


def compare(ours: Packed, theirs: Packed, bits: int) -> tuple[int, float, float]:
    """Returns the comparisons, the largest z-score, and the smallest adjusted p-value."""
    shots = len(ours)
    (a, our_weights), (b, their_weights) = summarise(ours, bits), summarise(theirs, bits)
    total = a + b
    z = np.abs(a - b) / np.sqrt(np.maximum(total * (1 - total / (2 * shots)), 0.5))
    # The exact test is slow, and only the events that stand out can fail it.
    worst = np.argsort(z)[-50:]
    tails = stats.hypergeom.cdf(np.minimum(a, b)[worst], 2 * shots, total[worst], shots)
    weights_p = stats.ks_2samp(our_weights, their_weights, method="asymp").pvalue
    comparisons = len(z) + 1
    return comparisons, float(z.max()), min(1.0, comparisons * min(2 * tails.min(), weights_p))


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
