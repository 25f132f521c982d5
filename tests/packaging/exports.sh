#!/usr/bin/env bash
# Usage: exports.sh SHARED STATIC. Both libraries define the same global names, all of them prism_*.
set -euo pipefail

global_names() {
    nm --defined-only --extern-only --format=just-symbols "$@" | sort
}

shared=$(global_names --dynamic "$1")
grep -qx prism_version <<<"$shared"
if grep -v '^prism_' <<<"$shared"; then
    echo "the names above are exported without the prefix prism_"
    exit 1
fi
diff <(echo "$shared") <(global_names "$2")

if readelf --dynamic "$1" | grep -E 'NEEDED.*lib(cu|nv)'; then
    echo "the library links to CUDA"
    exit 1
fi
