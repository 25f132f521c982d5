"""What a peer offers to the sampling benchmark."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Call = Callable[[], object]

HOST_BYTES, DEVICE_BYTES = 2**28, 2**32  # as in sampler_timer.c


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
