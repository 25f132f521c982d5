#!/usr/bin/env python3
"""Checks the shared library's near-Clifford sampler against Clifft's, on a folder of circuits.

Both sample each circuit's detectors and observables, as raw parities, and its measurements. The
tests are those of check_sampler.py: marginals, pairs, and the number of ones in a shot. Of a wide
shot they take the last bits and a seeded choice of the others. :postselect has no effect here.
The exit status is 1 if any line differs or cannot be sampled."""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import clifft
import near_clifford_workloads
import numpy as np
from front_end import integer
from near_clifford_workloads import SUITES, Workload
from shot_checks import (
    DEFAULT_LIBRARY,
    CheckError,
    CompileOptions,
    Library,
    Packed,
    Shots,
    compare,
)

KINDS = ["detectors", "measurements"]
REFERENCE_NOISELESS, REFERENCE_NONE = 0, 1
MOST_BITS = 512  # the pairs grow with the square
BLOCK_BITS = 2**27


def our_sampler(library: Library, workload: Workload, kind: str) -> ctypes.c_void_p:
    """Either reference gives what the circuit itself measures."""
    options = CompileOptions(
        record=kind == "detectors",
        reference_kind=REFERENCE_NONE if kind == "detectors" else REFERENCE_NOISELESS,
        exact_faults=workload.faults is not None,
        faults=workload.faults or 0,
    )
    return library.compile(workload.text, options)


def sample_clifft(program: Any, faults: int | None, kind: str, shots: int, seed: int) -> Packed:
    """A byte for each bit."""
    sample = clifft.sample if faults is None else partial(clifft.sample_k, k=faults)
    if kind == "measurements":
        return np.asarray(sample(program, shots, seed=seed, keep_records=kind).measurements)
    result = sample(program, shots, seed=seed, keep_records="syndromes")
    return np.hstack([result.detectors, result.observables])


def chosen_columns(bits: int, seed: int) -> list[int]:
    if bits <= MOST_BITS:
        return list(range(bits))
    last = range(bits - MOST_BITS // 4, bits)
    others = np.random.default_rng(seed).choice(last.start, MOST_BITS - len(last), replace=False)
    return [*sorted(map(int, others)), *last]


def gather(
    samplers: list[Callable[[int, int], Packed]], bits: int, options: argparse.Namespace
) -> list[Packed]:
    """Takes equal blocks from each, a byte for each bit, until the shots or the time run out."""
    columns = chosen_columns(bits, options.seed)
    blocks: list[list[Packed]] = [[] for _ in samplers]
    done, deadline = 0, time.monotonic() + options.seconds
    while done == 0 or (done < options.shots and time.monotonic() < deadline):
        shots = min(max(16, done // 2), max(1, BLOCK_BITS // bits), options.shots - done)
        for drawn, sample in zip(blocks, samplers, strict=True):
            drawn.append(np.packbits(sample(done, shots)[:, columns], 1, bitorder="little"))
        done += shots
    return [np.vstack(drawn) for drawn in blocks]


def check_line(
    library: Library, workload: Workload, program: Any, kind: str, options: argparse.Namespace
) -> tuple[str, float]:
    """Returns the line's figures, and its adjusted p-value."""
    detected = program.num_detectors + program.num_observables
    bits = detected if kind == "detectors" else program.num_measurements
    if bits == 0:
        return f"{0:6}", 1
    sampler = our_sampler(library, workload, kind)

    def sample_ours(first: int, shots: int) -> Packed:
        rows = library.draw(sampler, bits, Shots(shots=shots, first_shot=first, seed=options.seed))
        return np.unpackbits(rows, 1, bits, bitorder="little")

    def sample_theirs(first: int, shots: int) -> Packed:
        return sample_clifft(program, workload.faults, kind, shots, options.seed << 32 | first)

    try:
        ours, theirs = gather([sample_ours, sample_theirs], bits, options)
    finally:
        library.library.prism_sampler_destroy(sampler)
    comparisons, z, p = compare(ours, theirs, min(bits, MOST_BITS))
    return f"{bits:6} {len(ours):8} {comparisons:11} {z:9.2f} {p:10.2g}", p


def check_all(library: Library, workloads: list[Workload], options: argparse.Namespace) -> int:
    lines, failures = len(workloads) * len(KINDS), 0
    print(f"{'circuit':32} {'of':12}   bits    shots comparisons largest z adjusted p")
    for workload in workloads:
        program = None
        for kind in KINDS:
            try:
                program = program or clifft.compile(workload.text)
                figures, p = check_line(library, workload, program, kind, options)
                verdict = "  DIFFERS" if p < options.alpha / lines else ""
            except (CheckError, clifft.ParseError, OverflowError, ValueError) as error:
                figures, verdict = "", f"FAILED: {error}"
            failures += bool(verdict)
            print(f"{workload.name:32} {kind:12} {figures}{verdict}", flush=True)
    print(f"{failures} of {lines} fail or differ from Clifft {clifft.__version__}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = (name.replace(":postselect", "") for suite in SUITES.values() for name in suite)
    near_clifford_workloads.add_arguments(parser, list(names))
    add = parser.add_argument
    add("--library", type=Path, default=DEFAULT_LIBRARY, help="the shared library to check")
    add("--device", choices=["cpu", "gpu"], default="cpu")
    add("--shots", type=integer(1, 10**8), default=200_000, help="from each sampler, for each line")
    add("--seconds", type=float, default=3, help="after which a line settles for fewer shots")
    add("--alpha", type=float, default=1e-3, help="the most likely that a right sampler fails")
    add("--seed", type=integer(0, 2**32 - 1), default=1)
    options = parser.parse_args()
    workloads = near_clifford_workloads.chosen(parser, options)
    if not options.library.is_file():
        parser.error(f"{options.library} is missing: build the project, or give --library")
    os.environ["PRISM_GPU_MODE"] = "force" if options.device == "gpu" else "off"
    return int(check_all(Library(options.library), workloads, options) > 0)


if __name__ == "__main__":
    sys.exit(main())
