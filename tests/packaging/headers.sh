#!/usr/bin/env bash
# Usage: headers.sh INCLUDE_DIR c|c++ COMPILER... Each public header compiles alone, and twice over.
set -euo pipefail
include=$1 language=$2
shift 2

if ! "$@" -x "$language" -fsyntax-only - <<<'int number;'; then
    echo "skipped: no $language compiler"
    exit 77
fi
for header in "$include"/*.h "$include"/prismgpu/*.h; do
    "$@" -x "$language" -std="${language}11" -Wall -Wextra -Wpedantic -Werror -fsyntax-only \
        -I "$include" -include "$header" -include "$header" - <<<'int number;'
done
