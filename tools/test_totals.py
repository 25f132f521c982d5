"""Prints one line of totals from meson's testlog.json.

A libcheck program that ran counts as its test cases. Any other program counts as one.
"""

import json
import re
import sys
from pathlib import Path

LIBCHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")


def main() -> None:
    passed = failed = skipped = 0
    for line in Path(sys.argv[1]).read_text().splitlines():
        program = json.loads(line)
        if program["result"] == "SKIP":
            skipped += 1
            continue
        program_failed = int(program["result"] != "OK")
        totals = LIBCHECK_TOTALS.search(program["stdout"])
        cases, failures, errors = map(int, totals.groups()) if totals else (1, program_failed, 0)
        passed += cases - failures - errors
        failed += max(failures + errors, program_failed)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main()
