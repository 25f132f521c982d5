"""Turns the kernel files into C arrays, so that the library needs no files at run time.

Usage: embed.py ARRAYS_OUT MODULE_OUT FILE...
The .cu files whose names start with the same word are compiled as one unit. The module includes
every unit, for the tests.
"""

import sys
from pathlib import Path


def c_array(name: str, text: bytes) -> str:
    data = text + b"\0"
    rows = (",".join(map(str, data[i : i + 32])) for i in range(0, len(data), 32))
    return f"static const unsigned char {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def main() -> None:
    arrays_path, module_path, *paths = map(Path, sys.argv[1:])
    files = {f"kernels/{path.name}": path.read_bytes() for path in paths}
    units: dict[str, str] = {}
    for path in sorted(paths):
        if path.suffix == ".cu":
            family = path.stem.split("_")[0]
            units.setdefault(family, '#include "kernels/device.cuh"\n')
            units[family] += f'#include "kernels/{path.name}"\n'

    names = ", ".join(f'"{name}"' for name in files)
    texts = ", ".join(f"(const char *)file_{i}" for i in range(len(files)))
    unit_texts = ", ".join(f"(const char *)unit_{family}" for family in units)
    arrays_path.write_text(
        '#include "kernels/embedded.h"\n'
        + "".join(c_array(f"unit_{family}", text.encode()) for family, text in units.items())
        + "".join(c_array(f"file_{i}", text) for i, text in enumerate(files.values()))
        + f"static const char *const names[] = {{{names}}};\n"
        + f"static const char *const texts[] = {{{texts}}};\n"
        + f"static const char *const units[] = {{{unit_texts}}};\n"
        + "const kernel_files EMBEDDED_KERNELS = "
        + f"{{{len(units)}, units, {len(files)}, names, texts}};\n"
    )
    module_path.write_text("".join(units.values()))


if __name__ == "__main__":
    main()
