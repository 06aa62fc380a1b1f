#!/usr/bin/env bash
# headers_alone.sh FOLDER COMPILER...: each header directly in FOLDER compiles alone, with no warning.
set -euo pipefail
folder=$1
shift
for header in "$folder"/*.hpp; do
    [[ $header == */torch.hpp ]] && continue # It needs Python, and torch/probes_test.cpp includes it first.
    echo "$header"
    "$@" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fsyntax-only -x c++ - <<<"#include \"$header\""
done
