"""What a peer offers to the sampling benchmarks, and how its process times and reports it."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Call = Callable[[], object]
Clock = Callable[[], float]

HOST_BYTES, DEVICE_BYTES = 2**28, 2**32  # as in sampler_timer.c
BATCH_GROWTH = 4
LONGEST_CALL = 5  # times the timer's


@dataclass
class Method:
    mode: str  # the mode of ours that produces the same
    prepare: Callable[[int], Call]  # allocates for that many shots; the call draws them and waits
    most_shots: int
    first_shots: int = 256


@dataclass
class Engine:
    methods: list[Method]
    draw: Callable[[int], Bytes]  # packed shots on the host, a row each, to check their mean


class Reporter:
    """Prints figures as the timer does. Whatever a peer prints goes with the error messages."""

    def __init__(self) -> None:
        self.figures: dict[str, float] = {}
        self.results = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)

    def __call__(self, name: str, value: float) -> None:
        self.figures[name] = value
        print(name, value, file=self.results)


def seconds_of(call: Call, clock: Clock) -> float:
    start = clock()
    result = call()
    seconds = clock() - start
    del result  # freeing is left out of the peer's time
    return seconds


def time_method(
    method: Method,
    goal: float,
    repeats: int,
    report: Callable[..., None],
    clock: Clock = time.perf_counter,
) -> None:
    """Reports every batch size, until calls are long and no longer gain from growing."""
    shots, earlier_rate = method.first_shots, 0.0
    while shots > max(256, method.most_shots):
        shots //= 2
    while True:
        call = method.prepare(shots)
        seconds = min(seconds_of(call, clock), seconds_of(call, clock))
        if seconds < goal:
            seconds = statistics.median(seconds_of(call, clock) for _ in range(repeats))
        del call
        report(shots, shots / seconds)
        gains = shots / seconds > 1.2 * earlier_rate and seconds < LONGEST_CALL * goal
        if 2 * shots > method.most_shots or (seconds > goal / 2 and not gains):
            return
        earlier_rate = shots / seconds
        shots *= BATCH_GROWTH if BATCH_GROWTH * shots <= method.most_shots else 2
