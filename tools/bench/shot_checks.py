"""Shots from the shared library, and the tests that compare them with a peer's."""

import ctypes
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

DEFAULT_LIBRARY = Path(__file__).resolve().parents[2] / "build/src/libprismgpu.so"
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
        ("exact_faults", ctypes.c_bool),
        ("faults", ctypes.c_uint64),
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

    def compile(self, text: str, options: CompileOptions | None) -> ctypes.c_void_p:
        """With no options, the text is an error model."""
        parsed, sampler, data = ctypes.c_void_p(), ctypes.c_void_p(), text.encode()
        form = "circuit" if options else "error_model"
        self.call(f"{form}_parse", data, ctypes.c_size_t(len(data)), None, ctypes.byref(parsed))
        if options:
            self.call("sampler_compile", None, parsed, ctypes.byref(options), ctypes.byref(sampler))
        else:
            self.call("sampler_from_error_model", None, parsed, False, ctypes.byref(sampler))
        getattr(self.library, f"prism_{form}_destroy")(parsed)
        return sampler

    def draw(self, sampler: ctypes.c_void_p, bits: int, shots: Shots) -> Packed:
        rows = np.empty((shots.shots, (bits + 7) // 8), np.uint8)
        data, stride = ctypes.c_void_p(rows.ctypes.data), ctypes.c_size_t(rows.shape[1])
        self.call("sampler_sample", sampler, ctypes.byref(shots), 0, data, stride)
        return rows

    def sample(self, text: str, kind: str, bits: int, shots: Shots) -> Packed:
        options = None if kind == "model" else CompileOptions(record=kind == "detectors")
        sampler = self.compile(text, options)
        rows = self.draw(sampler, bits, shots)
        self.library.prism_sampler_destroy(sampler)
        return rows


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
