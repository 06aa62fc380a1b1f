#!/usr/bin/env bash
# own_names.sh: a built-in flag or key yields to a program's own. It runs in an empty folder, with
# own_names and runsheet on the path.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR

measure() { own_names --repeat 2 --iterations-per-run 1 "$@"; }
ask() { runsheet sql "$1" "$2" --format csv | tail -n 1; }
columns='samples, threads, sample_rounds, "commit", max_instructions, max_heap_allocations, last_top_function'

OWN_ALLOCATIONS=1 measure --processes 3 --profile-instructions --profile-functions --profile-allocations --output-dirname own
[[ $(ask "select $columns from results" own) == 2,4,9,abc,1113,7,mine ]]
[[ $(ask "select group_concat(sample_round, '+'), sum(iterations) from samples" own) == 8+8,2 ]]

# Here the flag is the built-in one, and its key is still the program's.
measure --profile-allocations --output-dirname both
[[ $(ask 'select max_heap_allocations from results' both) == 7 ]]
grep -q 'the built-in key heap_allocations is left out' both/results.jsonl
