"""Turns the kernel files into C arrays, so that the library needs no files at run time.

Usage: embed.py ARRAYS_OUT MODULE_OUT FILE...
The module is the one unit that is compiled: it includes each .cu file in turn.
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
    units = ["kernels/device.cuh", *(name for name in files if name.endswith(".cu"))]
    module = "".join(f'#include "{name}"\n' for name in units)

    names = ", ".join(f'"{name}"' for name in files)
    texts = ", ".join(f"(const char *)file_{i}" for i in range(len(files)))
    arrays_path.write_text(
        '#include "kernels/embedded.h"\n'
        + c_array("module", module.encode())
        + "".join(c_array(f"file_{i}", text) for i, text in enumerate(files.values()))
        + f"static const char *const names[] = {{{names}}};\n"
        + f"static const char *const texts[] = {{{texts}}};\n"
        + "const kernel_files EMBEDDED_KERNELS = "
        + f"{{(const char *)module, {len(files)}, names, texts}};\n"
    )
    module_path.write_text(module)


if __name__ == "__main__":
    main()
