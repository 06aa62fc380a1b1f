#!/usr/bin/env bash
# layers.sh SOURCE COMPILER...: a folder includes only those above it, and each dependency stays in
# its place.
set -uo pipefail
cd "$1/include/runsheet" || exit 1
shift
status=0
refuse() { # WHY, then grep's arguments
    if grep -rnE "${@:2}"; then
        echo "FAILED: $1"
        status=1
    fi
}

order=(schema format record metrics measure cuda process harness torch report)
allowed=
for folder in "${order[@]}"; do
    allowed+="${allowed:+|}$folder/"
    [[ $folder == report ]] && allowed+="|read.hpp"
    refuse "$folder/ includes what is below it" -v "<runsheet/($allowed)" \
        <(grep -rE '#include ("|<runsheet/)' "$folder")
done
for folder in */; do
    [[ " ${order[*]} " == *" ${folder%/} "* ]] || { echo "FAILED: $folder has no place" && status=1; }
done
refuse "a CUDA header is included" 'include ?\(?<(cuda|cupti|nvtx)' .
refuse "code depends on which headers are installed" __has_include --exclude=language.hpp .
refuse "CLI11 is outside the flags" '#include <CLI/' --exclude=flags.hpp --exclude=flag_tools.hpp .
refuse "Python is outside torch/" '#include <(pybind11|Python)' --exclude-dir=torch .
refuse "simdjson is outside read.hpp and report/" '#include <simdjson' --exclude=read.hpp --exclude-dir=report .
refuse "the analyzer's libraries are outside report/" '#include <(range/|sqlite3|boost/math|boost/sort)' --exclude-dir=report .
refuse "report/ knows a probe" '#include <runsheet/(cuda|torch)/|_probe' report

refuse "CLI11 is reached without main.hpp" '/CLI/' <("$@" -M -x c++ runsheet.hpp cuda.hpp)
refuse "the compiled main still needs CLI11" '/CLI/' <("$@" -DRUNSHEET_COMPILED_MAIN -M -x c++ main.hpp)
"$@" -M -x c++ main.hpp | grep /CLI/ >/dev/null || { echo "FAILED: CLI11 cannot be seen" && status=1; }
for header in *.hpp; do
    { "$@" -std=c++17 -E -x c++ "$header" 2>&1 >/dev/null || true; } | grep 'C++20 is required' >/dev/null ||
        { echo "FAILED: $header does not ask for C++20" && status=1; }
    { "$@" -nostdinc -E -x c++ "$header" 2>&1 >/dev/null || true; } | grep 'Boost 1.81 or later' >/dev/null ||
        { echo "FAILED: $header does not ask for Boost" && status=1; }
done
exit "$status"
