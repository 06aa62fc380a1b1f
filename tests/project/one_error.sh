#!/usr/bin/env bash
# one_error.sh FILE COMPILER...: FILE must fail with exactly one error, or as many as its
# "// errors:" line says, and the output must match
# each of its "// expect:" lines. Quoted source is left out, so only the diagnostics can match.
set -uo pipefail
file=$1
shift
quiet=-fno-diagnostics-show-caret
"$@" --version | grep -q clang && quiet=-fno-caret-diagnostics
output=$(LC_ALL=C "$@" "$quiet" -fsyntax-only "$file" 2>&1)
echo "$output"
errors=$(sed -n 's|^// errors: ||p' "$file")
[[ $(grep -c 'error: ' <<<"$output") == "${errors:-1}" ]] || { echo "FAILED: another number of errors" && exit 1; }
grep -q 'error: .*runsheet: ' <<<"$output" || { echo "FAILED: not our error" && exit 1; }
while read -r expected; do
    grep -q -- "$expected" <<<"$output" || { echo "FAILED: nothing says $expected" && exit 1; }
done < <(sed -n 's|^// expect: ||p' "$file")
