#!/usr/bin/env bash
# layers.sh SOURCE COMPILER...: a folder reaches only those before it, directly or through other
# headers, and each dependency stays in its place.
set -uo pipefail
cd "$1" || exit 1
shift
status=0
refuse() { # WHY, then grep's arguments
    if grep -rnE "${@:2}"; then
        echo "FAILED: $1"
        status=1
    fi
}

# reached FOLDER: our headers that the files in FOLDER include, and all that those include.
reached() {
    local found more
    more=$(grep -rhoP '#include <\Krunsheet/[^>]+' "$1" | sort -u)
    until [[ ${found:-} == "$more" ]]; do
        found=$more
        more=$({ echo "$found" && (cd include && xargs grep -hoP '#include <\Krunsheet/[^>]+' <<<"$found"); } | sort -u)
    done
    echo "$found"
}

order=(schema format posix terminal record metrics callgrind results turns judge measure cuda suite harness torch)
allowed=
for folder in "${order[@]}"; do
    allowed+="${allowed:+|}$folder/"
    refuse "$folder/ reaches what comes after it" -v "^runsheet/($allowed)" <(reached "include/runsheet/$folder")
    [[ $folder == judge ]] && refuse "the analyzer reaches what measures" -v "^runsheet/($allowed|read.hpp)" <(reached tools/analyzer)
done
reached tools/analyzer | grep schema/language.hpp >/dev/null || { echo "FAILED: includes are not followed" && status=1; }

later='[a-z_]+\.hpp'
for folder in counters trace fold driver; do
    refuse "cuda/$folder/ reaches what comes after it" "^runsheet/cuda/($later)" <(reached "include/runsheet/cuda/$folder")
    later+="|$folder/"
done
refuse "a header includes a file by a path of its own" '#include "' include
refuse "include/ holds what is not a header" -v '\.hpp$' <(find include -type f)
refuse "CLI11 is outside the analyzer's flags" '#include <CLI/' --exclude='*flags.?pp' tools/analyzer
refuse "SQLite is outside storage/ and sql/" '#include <sqlite3' --exclude-dir=storage --exclude-dir=sql tools/analyzer

# Every other folder of the analyzer is a command, which only cli/ includes. It may include a header
# of the helper program that it runs.
below=
for folder in model storage input importers loading output tables judge trends diagnosis pairs builds; do
    below+="${below:+|}$folder"
    [[ -d tools/analyzer/$folder ]] || { echo "FAILED: the analyzer has no $folder/" && status=1; }
    refuse "the analyzer's $folder/ includes what comes after it" -v "#include \"($below)/" <(grep -r '#include "' "tools/analyzer/$folder")
done
for path in tools/analyzer/*/; do
    folder=$(basename "$path")
    [[ $folder =~ ^($below|cli)$ ]] ||
        refuse "the command in $folder/ includes another" -v "#include \"($below|$folder|\\.\\./\\.\\.)/" <(grep -r '#include "' "$path")
done

cd include/runsheet || exit 1
for folder in */; do
    [[ " ${order[*]} " == *" ${folder%/} "* ]] || { echo "FAILED: $folder has no place" && status=1; }
done
refuse "a CUDA header is included" 'include ?\(?<(cuda|cupti|nvtx)' .
refuse "code depends on which headers are installed" __has_include --exclude=language.hpp .
refuse "Python is outside torch/" '#include <(pybind11|Python)' --exclude-dir=torch .
refuse "simdjson is outside read.hpp" '#include <simdjson' --exclude=read.hpp .
refuse "the analyzer's libraries are in a header" '#include <(CLI/|range/|sqlite3|boost/math|boost/sort)' .

for header in *.hpp; do
    { "$@" -std=c++17 -E -x c++ "$header" 2>&1 >/dev/null || true; } | grep 'C++20 is required' >/dev/null ||
        { echo "FAILED: $header does not ask for C++20" && status=1; }
    { "$@" -nostdinc -E -x c++ "$header" 2>&1 >/dev/null || true; } | grep 'Boost 1.81 or later' >/dev/null ||
        { echo "FAILED: $header does not ask for Boost" && status=1; }
done
exit "$status"
