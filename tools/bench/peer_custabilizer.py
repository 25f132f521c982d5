"""cuStabilizer's two samplers, through its C API, with CuPy's buffers on the default stream."""

import ctypes
import itertools
import re
from ctypes import byref, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import partial
from importlib.metadata import distribution
from typing import Any

import cupy
import cupyx
import numpy as np
import stim
from peer_engine import DEVICE_BYTES, HOST_BYTES, Bytes, Call, Engine, Method

FIRST_SHOTS, MOST_SHOTS = 4096, 2**26
STREAM = c_void_p(None)
MEASUREMENT_BITS = c_int(10)  # a custabilizerCircuitAttributes_t


class Library:
    def __init__(self) -> None:
        path = distribution("custabilizer-cu13").locate_file("cuquantum/lib/libcustabilizer.so.0")
        self.functions = ctypes.CDLL(str(path))
        self.functions.custabilizerGetErrorString.restype = ctypes.c_char_p
        self.seeds = map(c_uint64, itertools.count(1))
        self.handle = c_void_p()
        cupy.zeros(1)  # starts CUDA
        self.check("Create", self.functions.custabilizerCreate(byref(self.handle)))

    def check(self, name: str, status: int) -> None:
        if status:
            text = self.functions.custabilizerGetErrorString(status).decode()
            raise RuntimeError(f"custabilizer{name}: {text}")

    def call(self, name: str, *arguments: object) -> None:
        """Passes the handle first, and a CuPy array as its address."""
        words = [c_void_p(a.data.ptr) if isinstance(a, cupy.ndarray) else a for a in arguments]
        self.check(name, self.functions[f"custabilizer{name}"](self.handle, *words))


def waiting(launch: Call) -> Call:
    def call() -> None:
        launch()
        cupy.cuda.runtime.deviceSynchronize()

    return call


def methods(prepare: Any, suffix: str, device_bytes: float, row_bytes: float) -> list[Method]:
    """`prepare` gives a launch and its output. A copy to pinned memory follows for the host."""

    def on_device(shots: int) -> Call:
        return waiting(prepare(shots)[0])

    def to_host(shots: int) -> Call:
        launch, output = prepare(shots)
        pinned = cupyx.empty_pinned(output.shape, output.dtype)
        return waiting(lambda: (launch(), output.get(out=pinned)))

    most = min(MOST_SHOTS, int(4 * DEVICE_BYTES / device_bytes))
    return [
        Method("device" + suffix, on_device, most, FIRST_SHOTS),
        Method("stream" + suffix, to_host, min(most, int(HOST_BYTES / row_bytes)), FIRST_SHOTS),
    ]


def frame(circuit: stim.Circuit, detectors: bool) -> Engine:
    """Gives no observables, and measurements only as flips: neither counts against it. The frame
    is not cleared between calls, since every circuit starts by resetting its qubits."""
    library = Library()
    text = re.sub(r"C_XYZ(.*)", r"S_DAG\1\nH\1", str(circuit))
    if not detectors:
        text = re.sub(r"(?m)^ *(DETECTOR|OBSERVABLE_INCLUDE).*\n?", "", text)
    source = (text + "\n").encode()
    size, compiled = c_int64(), c_void_p()
    library.call("CircuitSizeFromString", source, byref(size))
    storage = cupy.empty(size.value, np.uint8)
    library.call("CreateCircuitFromString", source, storage, size, byref(compiled))
    qubits, measurements = circuit.num_qubits, circuit.num_measurements
    recorded = c_int64()
    library.call("CircuitGetAttribute", compiled, MEASUREMENT_BITS, byref(recorded), c_size_t(8))
    if recorded.value != measurements:
        raise RuntimeError(f"cuStabilizer records {recorded.value} of {measurements} measurements")
    first_row, rows = (measurements, circuit.num_detectors) if detectors else (0, measurements)

    def prepare(shots: int, _kept_alive: object = storage) -> tuple[Call, Any]:
        simulator = c_void_p()
        sizes = map(c_int64, (qubits, shots, measurements, shots // 8))
        library.call("CreateFrameSimulator", *sizes, byref(simulator))
        tables = [cupy.zeros((n, shots // 8), np.uint8) for n in (qubits, qubits, first_row + rows)]
        randomize = c_int(not detectors)  # detectors are the same without it

        def launch() -> None:
            seed = next(library.seeds)
            name = "FrameSimulatorApplyCircuit"
            library.call(name, simulator, compiled, randomize, seed, *tables, STREAM)

        return launch, tables[2][first_row:]

    def draw(shots: int) -> Bytes:
        launch, output = prepare(shots)
        waiting(launch)()
        bits = np.unpackbits(output.get(), axis=1, bitorder="little").T
        if not detectors:
            bits = bits ^ circuit.reference_sample()
        return np.packbits(bits, axis=1, bitorder="little")

    return Engine(methods(prepare, "-t", (2 * qubits + first_row + rows) / 8, rows / 8), draw)


def sparse_rows(model: stim.DetectorErrorModel) -> tuple[list[float], list[int], list[int]]:
    """Probabilities, row offsets and ascending columns, of a model that is not decomposed."""
    probabilities, offsets, columns = [], [0], []
    first = {"D": 0, "L": model.num_detectors}
    for probability, targets in re.findall(r"error\((.*)\)(.*)", str(model.flattened())):
        probabilities.append(float(probability))
        columns += sorted(first[target[0]] + int(target[1:]) for target in targets.split())
        offsets.append(len(columns))
    return probabilities, offsets, columns


def error_model(circuit: stim.Circuit, _detectors: bool) -> Engine:
    """Draws a sparse matrix of errors, and multiplies it by the model, held sparse or dense."""
    model = circuit.detector_error_model(approximate_disjoint_errors=True)
    probabilities, offsets, columns = sparse_rows(model)
    errors, faults = len(probabilities), sum(probabilities)
    row_bytes = (model.num_detectors + model.num_observables + 31) // 32 * 4
    library = Library()
    chances = cupy.asarray(probabilities, np.float64)
    sparse = [c_uint64(len(columns)), *(cupy.asarray(a, np.uint64) for a in (columns, offsets))]

    def prepare(dense: Any, shots: int) -> tuple[Call, Any]:
        counts, size = (c_int64(shots), c_int64(errors)), c_size_t()
        library.call("SampleProbArraySparsePrepare", *counts, byref(size))
        workspace = cupy.empty(max(1, size.value), np.uint8)
        capacity = int(1.25 * faults * shots) + shots + 1024
        drawn = (cupy.empty(capacity, np.uint64), cupy.empty(shots + 1, np.uint64))
        output = cupy.empty((shots, row_bytes), np.uint8)
        shape = [c_uint64(n) for n in (shots, 8 * row_bytes, errors)]

        def launch() -> None:
            used, seed = c_uint64(capacity), next(library.seeds)
            name = "SampleProbArraySparseCompute"
            library.call(name, *counts, chances, seed, byref(used), *drawn, workspace, size, STREAM)
            end = (c_int(0), output, STREAM)
            if dense is None:
                library.call("GF2SparseSparseMatrixMultiply", *shape, *drawn, *sparse, *end)
            else:
                library.call("GF2SparseDenseMatrixMultiply", *shape, used, *drawn, dense, *end)

        return launch, output

    def draw(shots: int) -> Bytes:
        launch, output = prepare(None, shots)
        waiting(launch)()
        return np.asarray(output.get())

    forms = [None]
    if errors * row_bytes <= HOST_BYTES:
        matrix, bits = np.zeros((errors, row_bytes), np.uint8), np.array(columns)
        places = (np.repeat(np.arange(errors), np.diff(offsets)), bits // 8)
        np.bitwise_xor.at(matrix, places, (1 << bits % 8).astype(np.uint8))
        forms.append(cupy.asarray(matrix))
    device_bytes = row_bytes + 10 * faults + 16
    ways = [methods(partial(prepare, form), "", device_bytes, row_bytes) for form in forms]
    return Engine([method for way in ways for method in way], draw)
