"""cuStateVec's Ex updater, timed from C so that Python's overhead does not count against it."""

import os
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from measurement import Measurement, fastest, run_timer

HERE = Path(__file__).resolve().parent
PACKAGES = Path(sysconfig.get_path("purelib"))
WHEEL_FOLDER = PACKAGES / "cuquantum"
SOURCES = ("timer.c", "timing.c", "gate_file.c", "engine_custatevec.c")


class CuStateVec:
    def __init__(self, cuquantum: Path, cuda: Path, scratch: Path) -> None:
        """`cuquantum` holds the include/ and lib/ of the custatevec-cu13 wheel."""
        self.timer = scratch / "custatevec-timer"
        # cuStateVec needs cuBLAS, from its wheel or from the toolkit.
        folders = [cuquantum.absolute() / "lib", PACKAGES / "nvidia/cu13/lib", cuda / "lib64"]
        search_path = [*map(str, folders), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
        self.environment = {"LD_LIBRARY_PATH": ":".join(filter(None, search_path))}
        includes = [HERE.parents[1] / "include", cuquantum / "include", cuda / "include"]
        command = [
            *("cc", "-std=c11", "-O2", "-D_GNU_SOURCE", "-o", str(self.timer)),
            *(f"-I{folder}" for folder in includes),
            *(str(HERE / name) for name in SOURCES),
            *(str(folders[0] / "libcustatevec.so.1"), "-lm", "-Wl,--allow-shlib-undefined"),
        ]
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        self.build_error = f"building the timer: {built.stderr}" if built.returncode else ""

    def measure(
        self, gate_file: Path, fusion_sizes: Sequence[int], repeats: int, shots: int
    ) -> Measurement:
        if self.build_error:
            return Measurement(error=self.build_error)
        candidates = []
        for size in fusion_sizes:
            result = run_timer(
                self.timer, gate_file, self.environment, repeats=repeats, shots=shots, fusion=size
            )
            result.setting = f"fusion {size or 'default'}"
            candidates.append(result)
        return fastest(candidates)
