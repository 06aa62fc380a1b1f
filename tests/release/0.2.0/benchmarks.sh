#!/usr/bin/env bash
# benchmarks.sh: threads, a benchmark's own clock and its variants reach SQL, the gate, speedup and history.
# It runs in an empty folder, with benchmarks and runsheet on the path.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR

for scale in 1 3; do SCALE=$scale benchmarks --processes 3 --repeat 2 --output-dirname $scale; done
forget_machine_speed 1 3
columns='id, first_per_iter_calls, median_per_iter_calls, cast(round(median_items_per_s) as integer), max_output_bytes, label_note'
[[ $(runsheet sql "select $columns from results where T = 'int32'" 1 --format csv | tail -n 1) == \
    'benchmarks/launch/T=int32/threads=2/n=1/wait=1ms/mode=a,1,1,500000,5,made up' ]]

{ runsheet compare 1 3 --format csv || (($? == 1)); } | tee verdicts
[[ $(grep -c '^benchmarks/.*,per_iter_device_time_s,.*,regression,' verdicts) == 2 ]]
grep per_iter_time_s verdicts && exit 1
runsheet speedup 1 --where wait=1ms --axis T --baseline double | grep -E 'mode=a +int32 +2\.000'
runsheet export --to google-benchmark 1 | grep -E 'int32.*"threads":2,"iterations":6,"real_time":(4000|3999\.9)'

# Each key of the counting passes is there, with a value or with a reason.
SCALE=1 benchmarks -k int32 --repeat 1 --profile-instructions --profile-functions --profile-allocations --output-dirname counts
runsheet sql 'select max_instructions, last_top_function, max_heap_allocations, max_heap_allocated_bytes, max_heap_peak_bytes, context_commit from results' counts
for night in 1 2 3 4 5; do SCALE=$((night / 4 + 1)) benchmarks --repeat 1 --label "commit=c$night" --output-dirname nights; done
forget_machine_speed nights
runsheet history nights --min-count-change 1 --format csv | grep -E 'int32.*,per_iter_device_time_s,,step,.*,c4,.*,regression,'
[[ $(runsheet sql 'select median(threads), percentile(threads, 90), stddev(threads) from results' nights --format csv | tail -n 1) == 2,2,0 ]]
