"""Clifft, ticit and SymFT at counting, each at the best of several settings and call sizes.

None of them counts each detector's ones, so for that job they only give packed detector rows, and
adding those up is left out of their time. They get raw parities to find, and no EXP_VAL.
Their GPU samplers are not in the wheels on PyPI: those need a build from source.

Each runs in a process of its own, as in sampler_peers.py. Run as a program, this file is that
process."""

import json
import math
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from measurement import Measurement, run_program
from peer_engine import HOST_BYTES, Bytes, Method, Reporter, time_method

Setting = dict[str, Any]
# The mean and variance over shots of being discarded, or of the share of detectors that are 1.
Summary = tuple[float, float]

MOST_COUNTED_SHOTS = 2**31 - 1
FIRST_GPU_SHOTS = 1024  # fewer would measure the latency
LEAST_BATCHED_RATE = 1000  # below it the states are large, and a batch of them only takes memory
CHECKED_BITS = 2**25
# SymFT's kernels for one circuit, as its manual turns them on.
SYMFT_JIT = ["CUDA_JIT", "CUDA_PACKED_NOISE", "CUDA_SCALAR_NOISE", "JIT_SYMBOLIC", "JIT_ROW_REDUCE"]


@dataclass(frozen=True)
class Job:
    path: str
    postselect: bool
    faults: int | None
    threads: int
    call_seconds: float
    cpu_time: bool

    def text(self) -> str:
        return re.sub(r"(?m)^[ \t]*EXP_VAL.*$", "", Path(self.path).read_text())


@dataclass
class Sampler:
    draw: Callable[[int], Any]
    detectors: int
    peak_k: int | None
    summarise: Callable[[Any], Summary] | None  # a result of `draw`, if it tells


def summarise_discards(share: float) -> Summary:
    return share, share * (1 - share)


def summarise_rows(rows: Bytes, bits: int) -> Summary:
    shares = np.unpackbits(rows, axis=1, count=bits, bitorder="little").mean(axis=1)
    return float(shares.mean()), float(shares.var())


def summariser(job: Job, detectors: int) -> Callable[[Any], Summary]:
    """For the results of Clifft and of ticit, which imitates it."""
    if job.postselect:
        return lambda result: summarise_discards(result.discards / result.total_shots)
    return lambda result: summarise_rows(result.detectors, detectors)


@cache
def clifft_program(job: Job, on_gpu: bool) -> Any:
    import clifft
    from clifft.experimental import cuda

    text, mask = job.text(), None
    if job.postselect:
        mask = [1] * clifft.trace(clifft.parse(text)).num_detectors
    return (cuda if on_gpu else clifft).compile(text, postselection_mask=mask)


def clifft_cpu(job: Job, setting: Setting) -> Sampler:
    import clifft

    program = clifft_program(job, on_gpu=False)
    records = False if job.postselect else "syndromes"
    flags = {"seed": 1, "threads": job.threads, "keep_records": records, "bit_packed": True}
    flags.update(setting)
    if "noise_preparation" in flags:
        flags["noise_preparation"] = clifft.NoisePreparation[setting["noise_preparation"]]
    if job.faults is None:
        plan = program.sampling_plan(keep_records=records)
        sample = clifft.sample_survivors if job.postselect else clifft.sample
    else:
        plan, flags["k"] = program.original_plan, job.faults
        sample = clifft.sample_k_survivors if job.postselect else clifft.sample_k
    bits = program.num_detectors
    draw = partial(sample, program, **flags)
    return Sampler(draw, bits, plan.peak_active_width, summariser(job, bits))


def clifft_gpu(job: Job, setting: Setting) -> Sampler:
    """Its rows are not packed and include the measurements, so it is only asked for counts."""
    from clifft.experimental import cuda

    program = clifft_program(job, on_gpu=True)
    draw = partial(cuda.Sampler(program, **setting).sample_survivors, seed=1)
    summarise = summariser(job, program.num_detectors) if job.postselect else None
    return Sampler(draw, program.num_detectors, program.peak_active_width, summarise)


def ticit_sampler(job: Job, setting: Setting) -> Sampler:
    import ticit

    circuit = ticit.Circuit(job.text())
    bits = circuit.num_detectors
    program = circuit.compile(
        [1] * bits if job.postselect else None, threads=job.threads, **setting
    )
    flags = {"seed": 1, "keep_records": not job.postselect, "bit_packed": True}
    draw = partial(ticit.sample_survivors, program, **flags)
    return Sampler(draw, bits, None, summariser(job, bits))


def symft_sampler(job: Job, setting: Setting) -> Sampler:
    """Its counting sampler is far faster than its detector rows, so it is only asked for counts."""
    import symft

    os.environ.update({f"SYMFT_{name}": "1" for name in SYMFT_JIT})
    circuit = symft.Circuit(job.text())
    sampler = circuit.compile_counts_sampler(
        postselect_detectors=job.postselect, threads=job.threads, **setting
    )
    result = Sampler(sampler.sample, circuit.num_detectors, sampler.info["max_active_qubits"], None)
    if job.postselect:
        result.summarise = lambda counts: summarise_discards(counts["discard_rate"])
    return result


@dataclass
class Peer:
    plan: Callable[[Job, Setting], Sampler]
    settings: list[Setting]  # the likeliest to win first
    exact_fault_settings: list[Setting] | None = None
    replans: bool = True  # for each setting


BATCH_SIZES: list[Setting] = [{"batch_size": 256}, {"batch_size": 4096}]
CLIFFT_SETTINGS: list[Setting] = [
    {},
    {"sharing": True, "batch_size": 2048},
    {"sharing": False},
    {"sharing": True, "batch_size": 2048, "noise_preparation": "SITE_ROWS"},
    {"sharing": True, "batch_size": 32768},
    {"sharing": True, "batch_size": 8192, "group_by_noise": True},
    {"sharing": False, "batch_size": 64},
    {"batch_size": 1},
]
SYMFT_GPU: Setting = {"cuda": True, "cuda_mode": "gpu_presample_expressions"}
PEERS = {
    "clifft": Peer(clifft_cpu, CLIFFT_SETTINGS, [{}, *BATCH_SIZES], replans=False),
    "ticit": Peer(ticit_sampler, [{}, *BATCH_SIZES]),
    "symft": Peer(symft_sampler, [{"cpu_backend": "compiled"}, *BATCH_SIZES]),
    "clifft-gpu": Peer(clifft_gpu, [{}, {"max_batch_shots": 2**20}], replans=False),
    "ticit-gpu": Peer(ticit_sampler, [{"backend": "gpu"}]),
    "symft-gpu": Peer(symft_sampler, [SYMFT_GPU, {"cuda": True, "cuda_mode": "gpu"}]),
}


def settings_for(peer: str, job: Job) -> list[Setting]:
    """Empty if the peer cannot do the job."""
    return PEERS[peer].settings if job.faults is None else PEERS[peer].exact_fault_settings or []


def peak_resident_bytes() -> int:
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(peak[1]) if peak else 0


def time_setting(job: Job, sampler: Sampler, on_gpu: bool, index: int, report: Reporter) -> None:
    def report_best(shots: int, rate: float) -> None:
        if rate > report.figures.get("warm_rate", 0):
            report("warm_rate", rate)
            report("call_shots", shots)
            report("setting", index)

    gives_rows = sampler.summarise and not job.postselect
    most = 8 * HOST_BYTES // max(8, sampler.detectors) if gives_rows else MOST_COUNTED_SHOTS
    first = max(
        FIRST_GPU_SHOTS if on_gpu else job.threads, int(report.figures.get("call_shots", 0)) // 4
    )
    method = Method("counts", lambda shots: partial(sampler.draw, shots), most, first)
    time_method(method, job.call_seconds, 1, report_best, clock_of(job))
    if "peak_host_bytes" not in report.figures:  # later settings would add to it
        report("peak_host_bytes", peak_resident_bytes())
    if sampler.summarise and "mean" not in report.figures:
        affordable = math.ceil(report.figures["warm_rate"] * job.call_seconds)
        shots = min(affordable, CHECKED_BITS // max(1, sampler.detectors))
        mean, variance = sampler.summarise(sampler.draw(shots))
        report("mean", mean)
        report("variance", variance)
        report("mean_shots", shots)


def clock_of(job: Job) -> Callable[[], float]:
    return time.process_time if job.cpu_time else time.perf_counter


def serve(name: str, job: Job) -> None:
    report, peer, clock = Reporter(), PEERS[name], clock_of(job)
    __import__(name.removesuffix("-gpu"))  # not part of planning
    failures = []
    for index, setting in enumerate(settings_for(name, job)):
        try:
            start = clock()
            sampler = peer.plan(job, setting)
            sampler.draw(1)  # some leave part of their planning to the first call
            plan_seconds = clock() - start
            if "compile_seconds" not in report.figures:
                report("compile_seconds", plan_seconds)
                if sampler.peak_k is not None:
                    report("peak_k", sampler.peak_k)
            time_setting(job, sampler, name.endswith("-gpu"), index, report)
        except (RuntimeError, MemoryError, ValueError, OverflowError) as error:
            failures.append(str(error))
            continue
        too_slow_to_batch = report.figures["warm_rate"] < LEAST_BATCHED_RATE
        if peer.replans and (too_slow_to_batch or plan_seconds > 50 * job.call_seconds):
            break
    if "warm_rate" not in report.figures:
        sys.exit(failures[0])


def measure(peer: str, job: Job, limit: float) -> Measurement:
    command = [sys.executable, __file__, peer, json.dumps(asdict(job))]
    # NumPy's idle threads would count as CPU time.
    result = run_program(command, {"OPENBLAS_NUM_THREADS": "1"}, limit)
    if "setting" in result.figures:
        best = settings_for(peer, job)[int(result.figures["setting"])]
        result.setting = " ".join(f"{key}={value}" for key, value in best.items())
    return result


if __name__ == "__main__":
    serve(sys.argv[1], Job(**json.loads(sys.argv[2])))
