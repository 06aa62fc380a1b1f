#!/usr/bin/env bash
# traits.sh: what a schema declares reaches the file and the verdicts. It runs in an empty folder,
# with traits and runsheet on the path.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR

for scale in 1 2 3; do
    SCALE=$scale traits --processes 2 --repeat 3 --iterations-per-run 4 --output-dirname "$scale"
done
[[ $(runsheet sql 'select sample_rounds, samples from results' 1 --format csv) == *2,6 ]]
grep -q '"stages":{[^}]*"better":null,[^}]*"traits":\["repeats_exactly","no_better_direction"\]' 1/results.jsonl
grep -q '"scheduler_wakeups":{[^}]*"traits":\["depends_on_machine"\]' 1/results.jsonl

verdicts() { # Each count's key and verdict.
    { runsheet compare "$@" --format csv 2>/dev/null || (($? == 1 || $? == 3)); } | grep ^traits/ | grep -v time_s | cut -d, -f2,8 | sort
}
diff <(verdicts 1 2) - <<'END'
first_cache_misses,regression
per_iter_graphs,regression
per_iter_stages,changed
per_iter_tiles,changed
END
diff <(verdicts 1 2 --key stages,tiles --higher-is-better stages --lower-is-better tiles) - <<'END'
per_iter_stages,improvement
per_iter_tiles,regression
END
[[ $(verdicts 1 3) == *per_iter_tiles,not_comparable ]]
