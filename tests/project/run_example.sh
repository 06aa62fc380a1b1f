#!/usr/bin/env bash
# run_example.sh EXPECTED PROGRAM ARGUMENT...: runs an example in a scratch folder. It must succeed,
# and EXPECTED must be in what it printed or wrote.
set -euo pipefail
expected=$1
program=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$program" "${@:3}" | tee printed
grep -rqF -- "$expected" .
