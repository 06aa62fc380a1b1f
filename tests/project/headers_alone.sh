#!/usr/bin/env bash
# headers_alone.sh FOLDER COMPILER...: each header directly in FOLDER compiles alone, with no warning.
set -euo pipefail
folder=$1
shift
compile=("$@" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

# Libraries are most of the time in the folders that only programs include, so there they are
# precompiled, and only our own includes are checked.
if [[ $folder == */harness || $folder == */torch || $folder == */report ]]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    grep -h '^#include <' "$folder"/*.hpp "$folder"/../schema/*.hpp | grep -v '<runsheet/' | sort -u >"$work/libraries.hpp"
    "${compile[@]}" -x c++-header "$work/libraries.hpp" -o "$work/libraries.hpp.gch"
    compile+=(-include "$work/libraries.hpp")
fi

status=0
for header in "$folder"/*.hpp; do
    # torch/probes_test.cpp and tools/runsheet.cpp include these first.
    [[ $header == */torch.hpp || $header == */report.hpp ]] && continue
    [[ $header == */google_benchmark.hpp ]] && ! "$@" -E -x c++ - <<<'#include <benchmark/benchmark.h>' &>/dev/null && continue
    echo "$header"
    "${compile[@]}" -fsyntax-only -x c++ - <<<"#include \"$header\"" || status=1
done
exit "$status"
