"""Stim, cuStabilizer and QuaSARQ as samplers, with packed output and their best batch size.

Each runs in a process of its own, which prints its figures as the timer does, and as it goes, so
that they survive a crash. Run as a program, this file is that process."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import stim
from measurement import Measurement, run_program
from peer_engine import HOST_BYTES, Bytes, Call, Engine, Method, Reporter, time_method


def output_bits(circuit: stim.Circuit, detectors: bool) -> int:
    return int(circuit.num_detectors if detectors else circuit.num_measurements)


def in_memory(sampler: Any, bits: int, detectors: bool, first_shots: int) -> Engine:
    """For a sampler with Stim's interface."""

    def draw(shots: int) -> Bytes:
        if detectors:
            return np.asarray(sampler.sample(shots, bit_packed=True, separate_observables=True)[0])
        return np.asarray(sampler.sample(shots, bit_packed=True))

    most = 8 * HOST_BYTES // bits
    return Engine([Method("memory", lambda shots: partial(draw, shots), most, first_shots)], draw)


def stim_engine(circuit: stim.Circuit, detectors: bool) -> Engine:
    """Streaming is sample_write() of b8 to the null device. Stim uses one core."""
    sampler = (circuit.compile_detector_sampler if detectors else circuit.compile_sampler)(seed=1)
    engine = in_memory(sampler, output_bits(circuit, detectors), detectors, 256)
    flags = {"append_observables": True} if detectors else {}

    def write(shots: int) -> Call:
        return partial(sampler.sample_write, shots, filepath=os.devnull, format="b8", **flags)

    engine.methods.append(Method("stream", write, engine.methods[0].most_shots, 1024))
    return engine


def quasarq_engine(circuit: stim.Circuit, detectors: bool) -> Engine:
    import quasarq

    if not quasarq.device_name():
        raise RuntimeError("QuaSARQ finds no GPU")
    compile_sampler = quasarq.compile_detector_sampler if detectors else quasarq.compile_sampler
    sampler = compile_sampler(str(circuit), seed=1)
    return in_memory(sampler, output_bits(circuit, detectors), detectors, 16384)


def custabilizer(name: str) -> Callable[[stim.Circuit, bool], Engine]:
    """Imported late, because it needs CuPy."""
    return lambda *arguments: getattr(import_module("peer_custabilizer"), name)(*arguments)


PEERS: dict[str, Callable[[stim.Circuit, bool], Engine]] = {
    "stim": stim_engine,
    "custabilizer-frame": custabilizer("frame"),
    "custabilizer-dem": custabilizer("error_model"),
    "quasarq": quasarq_engine,
}
DETECTORS_ONLY = {"custabilizer-dem"}


def serve(peer: str, path: Path, detectors: bool, goal: float, repeats: int) -> None:
    report = Reporter()

    def report_best(mode: str, shots: int, rate: float) -> None:
        if rate > report.figures.get(f"{mode}_rate", 0):
            report(f"{mode}_rate", rate)
            report(f"{mode}_shots", shots)

    circuit = stim.Circuit.from_file(path)
    bits = output_bits(circuit, detectors)
    start = time.perf_counter()
    engine = PEERS[peer](circuit, detectors)
    report("compile_seconds", time.perf_counter() - start)

    shots = max(256, min(2**15, 2**24 // bits // 256 * 256))
    unpacked = np.unpackbits(engine.draw(shots), axis=1, count=bits, bitorder="little")
    report("mean", np.count_nonzero(unpacked) / unpacked.size)
    report("mean_shots", shots)
    del unpacked
    failures = []
    for method in engine.methods:
        try:
            time_method(method, goal, repeats, partial(report_best, method.mode))
        except (RuntimeError, MemoryError) as error:
            failures.append(f"{method.mode}: {error}")
    if failures:
        sys.exit("; ".join(failures))


def measure(
    peer: str, path: Path, record: str, milliseconds: int, repeats: int, limit: float
) -> Measurement:
    command = [sys.executable, __file__, peer, path, record, milliseconds, repeats]
    result = run_program(command, {}, limit)
    result.setting = peer
    return result


if __name__ == "__main__":
    name, file, kind, call_time, calls = sys.argv[1:]
    serve(name, Path(file), kind != "measurements", int(call_time) / 1000, int(calls))
