#!/usr/bin/env bash
# schemas.sh: each sort of member reaches the file, SQL, the report and the gate. It runs in an empty
# folder, with schemas and runsheet on the path.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR

measure() { SCALE=$1 schemas --processes 3 --repeat 2 --iterations-per-run 4 --output-dirname "$1"; }
ask() { runsheet sql "select $1 from results" "$2" --format csv | tail -n 1; }
SCALE=0 schemas | grep -x '# HELP nodes_total Of the graph.'
measure 1
cmp sunk-results 1/results.jsonl
measure 2
forget_machine_speed 1 2
[[ $(ask "median_visits_each, median_per_iter_visits_lower, pooled_depth_p99_9, median_depth_mean" 2) == 1,10,7,7 ]]
[[ $(ask "round(json_extract(sum_pass_time_s, '\$.fold') / samples / iterations, 9)" 2) == 0.004 ]]
[[ $(ask "round(max_nodes_per_s * min_per_iter_time_s, 6)" 1) == 10 ]]

measure 3 && exit 1
[[ $(ask "status, error" 3) == 'error,"'*'retries is 3 for each iteration, and must be at most 2"' ]]

verdicts() { # Each key and its verdict.
    { runsheet "$@" --format jsonl 2>/dev/null || (($? == 1 || $? == 3)); } | grep '"id":"schemas/' |
        sed -E 's/.*"key":"([^"]*)".*"verdict":"([a-z_]*)".*/\1 \2/' | LC_ALL=C sort
}
diff <(verdicts compare 1 2 --key pass_time_s,rules,visits_each) - <<'END'
per_iter_pass_time_s[fold] regression
per_iter_pass_time_s[inline] unchanged
per_iter_rules[slow, path] regression
visits_each regression
END
[[ $(verdicts compare 1 2 --key 'per_iter_pass_time_s[fold]') == 'per_iter_pass_time_s[fold] regression' ]]
printf '#!/bin/sh\nSCALE=2 exec schemas "$@"\n' >slower && chmod +x slower
[[ $(verdicts ab "$(command -v schemas)" ./slower --key 'pass_time_s[fold]') == 'per_iter_pass_time_s[fold] regression' ]]
{ runsheet compare 1 2 --key 'pass_time_s[flod]' 2>&1 || (($? == 2)); } | grep 'no result has that number'
if runsheet html 2 2>said; then grep -qF 'per_iter_pass_time_s[fold]' report.html; else grep Chart.js said; fi
