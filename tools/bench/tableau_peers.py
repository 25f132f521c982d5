"""Stim and QuaSARQ on one shot. Each runs in a process of its own, under a time limit.

That process prints the time at the start and end of every call, and whatever the peer logs between
is timed as it arrives, by the same clock. Run as a program, this file is that process."""

import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from measurement import Measurement

BEGIN, END = "<begin>", "<end>"
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
SCHEDULED = re.compile(r"Scheduled .* in ([0-9.]+) ms")

Log = list[tuple[float, str]]


def stim_tableau(text: str) -> Callable[[], object]:
    """TableauSimulator, with room for every qubit from the start. It uses one core."""
    import stim

    circuit = stim.Circuit(text)

    def shot() -> object:
        simulator = stim.TableauSimulator(seed=1)
        simulator.set_num_qubits(circuit.num_qubits)
        simulator.do_circuit(circuit)
        return simulator

    return shot


def quasarq_call(text: str, sampler: bool) -> Callable[[], object]:
    """QuaSARQ parses its text in every call, so its log has to tell when that is over.

    simulate() goes on to spell out the whole tableau on the host, with nothing logged between. The
    sampler's reference shot is the same simulation, and is followed by a line in the log."""
    import quasarq

    if not quasarq.device_name():
        raise RuntimeError("QuaSARQ finds no GPU")
    quasarq.set_verbosity(1)
    if not sampler:
        return lambda: quasarq.simulate(text).measurements()

    def shot() -> object:
        compiled = quasarq.compile_sampler(text, seed=1)
        compiled.sample(1, bit_packed=True)
        return compiled

    return shot


PEERS: dict[str, Callable[[str], Callable[[], object]]] = {
    "stim": stim_tableau,
    "quasarq": lambda text: quasarq_call(text, sampler=True),
    "quasarq-simulate": lambda text: quasarq_call(text, sampler=False),
}


def serve(peer: str, path: Path, calls: int) -> None:
    shot = PEERS[peer](path.read_text())
    for _ in range(calls):
        print(f"\n{BEGIN}@{time.monotonic()}")
        result = shot()
        print(f"\n{END}@{time.monotonic()}")
        del result  # freeing is left out of the peer's time


def call_figures(log: Log) -> dict[str, float]:
    """`seconds` leaves out what the log shows to be parsing, or sampling after the first shot."""

    def first(pattern: str, default: float) -> float:
        return next((moment for moment, text in log if re.search(pattern, text)), default)

    begin, end = log[0][0], log[-1][0]
    start = first(r"Scheduling \d+ gates", begin)
    simulation = first(r"\bSimulation\b", begin)
    sampling = first(r"\bSampling\b", end)
    stop = sampling if sampling > simulation > begin else end
    figures = {"seconds": stop - start, "call_seconds": end - begin}
    if simulation > begin:
        figures["simulation_seconds"] = stop - simulation
    for _, text in log:
        if scheduled := SCHEDULED.search(text):
            figures["planning_seconds"] = float(scheduled[1]) / 1000
    return figures


def summarize(log: Log) -> dict[str, float]:
    """Medians over the finished calls. The first is a warm-up, unless it is the only one."""
    begins, ends = ([i for i, (_, text) in enumerate(log) if text == mark] for mark in (BEGIN, END))
    calls = [call_figures(log[begin : end + 1]) for begin, end in zip(begins, ends, strict=False)]
    if not calls:
        return {}
    timed = calls[1:] or calls
    names = set.intersection(*map(set, timed))
    medians = {name: statistics.median(call[name] for call in timed) for name in sorted(names)}
    return {**medians, "calls": len(calls)}


def measure(peer: str, path: Path, repeats: int, limit: float) -> tuple[Measurement, Log]:
    """Ends the peer `limit` seconds after it starts, and keeps the calls that had finished."""
    # -u makes C's standard output unbuffered too.
    command = [sys.executable, "-u", __file__, peer, str(path), str(repeats + 1)]
    log: Log = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        start = time.monotonic()
        alarm = threading.Timer(limit, process.kill)
        alarm.start()
        # A line that says "Scheduling" stays open until that is done, so it counts from its start.
        while process.stdout and (initial := process.stdout.read(1)):
            moment = time.monotonic()
            rest = "" if initial == "\n" else process.stdout.readline()
            text = COLOURS.sub("", initial + rest).strip()
            mark, _, own_time = text.partition("@")
            if mark in (BEGIN, END) and own_time:
                moment, text = float(own_time), mark
            log.append((moment - start, text))
        elapsed = time.monotonic() - start
        alarm.cancel()
    log = [(moment, text) for moment, text in log if text]
    result = Measurement(peer, summarize(log))
    if elapsed < limit and process.returncode:
        result.error = f"status {process.returncode}: {log[-1][1] if log else 'no message'}"
    elif not result.figures:
        result.error = f"no shot finished in {limit:g} s"
        if log and log[-1][1] == BEGIN:
            result.figures["least_seconds"] = elapsed - log[-1][0]
    return result, log


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
