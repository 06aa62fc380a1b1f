#!/usr/bin/env bash
# flags.sh bench|runsheet|runsheet-torch: each flag of that program, in an empty folder. The three
# are on the path, and RELEASE is this folder.
set -euxo pipefail
fails() { if "$@"; then return 1; else (($? == 1)); fi; }
quickly=(--repeat 2 --iterations-per-run 3)

harness() {
    bench --help | grep -F -- --replay
    [[ $(bench --list --filter work -k typed --exclude float -x down --axis size=5 | xargs) == \
        "promise/work/size=5/order=up promise/typed/type=int" ]]
    [[ $(bench --dry-run -k work --total-partitions 4 --partition-id 1) == promise/work/size=1024/order=down ]]
    echo data >input
    bench -k 1024 "${quickly[@]}" --replay --data input --label commit=abc --run-id night \
        --output-dirname kept --output-basename sheet.jsonl --subprocess-timeout 600 --progress-bar \
        --print-subprocess --profile-resources --profile-cpu-counters
    for part in '"run":"night"' '"items":[3072,3072]' '"runs":[2,2]' '"commit":"abc"' '"team":"compilers"' \
        '"minor_page_faults":[' '"cpu_cycles":[' '"items_per_s":[' '"bytes_per_s":['; do
        grep -qF "$part" kept/sheet.jsonl
    done
    bench -k flaky --time-budget 0.01 --in-process --no-resume --no-progress-bar
    if FAIL=1 bench -k flaky "${quickly[@]}"; then exit 1; fi
    bench -k flaky "${quickly[@]}" --retry-failed
    [[ $(tail -n 2 output/results.jsonl | cut -d , -f 2 | uniq | wc -l) == 1 ]]

    bench -k flaky "${quickly[@]}" --output-dirname gpu --profile-cuda-cpu --profile-kernels --profile-ranges \
        --profile-gpu-memory --profile-counters --profile-conditions --cold-l2 --trace
    for key in total_cuda_time_s cuda_top_kernel cuda_in_ranges_time_s cuda_peak_memory_bytes \
        gpu_dram_read_bytes gpu_throttled traced_gpu_throttled traced_gpu_sm_clock_mhz l2_flushed_bytes trace_file; do
        grep -qF "\"$key\":[" gpu/results.jsonl
    done
    bench --list --profile-cuda --device 0
}

analyzer() {
    cp -r "$RELEASE/output" .
    local choose=(--filter promise/work -k size --exclude 2048 -x down --where status=ok)
    local gate=(--min-change 5 --confidence 99 --key items --ignore-key 'cuda_*')
    local sides=(--old run=first --new run=second --assume-noise 1000  --all-runs --across-gpus)
    runsheet --version
    runsheet --help
    [[ $(runsheet sheet output "${choose[@]}" --latest --columns run,median_per_iter_items --format csv | xargs) == \
        "run,median_per_iter_items second,1024" ]]
    runsheet sheet - --compat xla --format jsonl <output/results.jsonl | grep '"median_per_iter_time"'
    # One process a side leaves the time unsure, which --strict fails.
    fails runsheet compare output "${choose[@]}" "${gate[@]}" --key per_iter_time_s "${sides[@]}" --strict --format csv |
        grep ',per_iter_items,1024,1024,1,,,unchanged,'
    runsheet ab "$(command -v bench)" "$(command -v bench)" "${choose[@]:0:8}" "${gate[@]}" --strict \
        --time-budget 0 --output-dirname duels --format markdown -- "${quickly[@]}" | grep per_iter_items
    [[ -d duels ]]
    runsheet speedup output "${choose[@]:0:4}" --exclude flaky -x skip --where status=ok --axis size --baseline 2048 \
        --baseline-run oldest --key items --report latest --format csv | grep ',1024,2,'
    runsheet speedup "$RELEASE/xla.jsonl" --compat xla --backends inductor,openxla --accelerator 'model a' \
        --report latest_grouped | grep GEOMEAN
    [[ $(runsheet sql "select count(*) n from rewrites" output --database new.db --format csv | xargs) == "n 8" ]]
    runsheet export output --to clickhouse --output fleet --format csv
    [[ -x fleet/load.sh && -s fleet/schema.sql && -s fleet/alter.sql && -s fleet/results.jsonl ]]
    runsheet export output --to google-benchmark -o google.json --repetitions "${choose[@]}"
    grep '"repetition_index":1' google.json
    if runsheet html output --against output --title Nightly --output page.html -o page.html --format table \
        "${choose[@]}" "${gate[@]}" "${sides[@]}" 2>said; then
        grep -q '"title":"Nightly"' page.html
    else
        grep -q 'built without Chart.js' said
    fi
    runsheet profile --name job --label commit=abc --output-dirname profiled -- true
    grep '"id":"profile/job".*"commit":"abc"' profiled/results.jsonl
}

torch() {
    printf '%s\n' 'import torch' 'MODELS = {"sine": lambda: (torch.sin, (torch.ones(4),))}' >models.py
    runsheet-torch models.py --dynamo=eager --test=train --accelerator=cpu --verify --log-fusions "${quickly[@]}"
    grep '"id":"models/sine/dynamo=eager/test=train/accelerator=cpu","status":"ok"' output/results.jsonl
    echo 'import sys; print(sys.argv[1])' >train.py
    [[ $(runsheet-torch --output-dirname watched --label commit=abc --log-fusions --script train.py given) == given ]]
    grep '"id":"script/train.py".*"commit":"abc"' watched/results.jsonl
}

case $1 in
bench) harness ;;
runsheet) analyzer ;;
runsheet-torch) torch ;;
*) exit 2 ;;
esac
