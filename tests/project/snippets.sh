#!/usr/bin/env bash
# snippets.sh SOURCE BUILD PAGE: runs a page's shell commands in order, in an empty folder, with an
# installed runsheet and the files that they name.
set -euxo pipefail
source=$1 build=$2 page=$1/$3
blocks() { "$source/tests/project/blocks.sh" "$page" "$@"; }
run() { bash -euxo pipefail -c "$1"; }

meson install -C "$build" --no-rebuild --quiet --destdir "$PWD/staged"
prefix=$(dirname "$(dirname "$(find "$PWD/staged" -type d -path '*/include/runsheet')")")
# Two levels below the prefix, which is where some builds of pkg-config take these files to be.
PKG_CONFIG_PATH=$prefix/share/staged
mkdir -p "$PKG_CONFIG_PATH"
for name in runsheet.pc runsheet-main.pc; do
    sed "s|^prefix=.*|prefix=$prefix|" "$(find "$prefix" -path "*/pkgconfig/$name")" >"$PKG_CONFIG_PATH/$name"
done
export PATH=$prefix/bin:$PWD:$PATH PKG_CONFIG_PATH
ln -s "$source/examples" "$source/include" .

script() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
stored() { for name in "$@"; do cp -r "$source/tests/release/0.1.0/output" "$name"; done; }
commit() { git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --all --message test; }

# A repository whose one commit has the README's program, as a Meson project.
codec_project() {
    export XDG_CACHE_HOME=$PWD/cache GIT_CONFIG_GLOBAL=$PWD/git-settings
    git init --quiet --initial-branch main project && cd project
    cp "$source/examples/codec.cpp" bench.cpp
    printf '%s\n' "project('mine', 'cpp', default_options: 'cpp_std=c++20')" \
        "executable('bench', 'bench.cpp', dependencies: dependency('runsheet-main'))" >meson.build
    git add . && commit
}
read_twice() { sed -i 's/for (char const c : text)/for (char const c : text + text)/' bench.cpp; }

case ${3#docs/} in
README.md)
    script g++ "exec $(command -v g++) \"\$@\" -O0" # Quicker to build.
    if python3 -c 'import runsheet._core'; then python3 -c "$(blocks python)" | grep '^bench/lambda: time'; fi
    run "$(blocks sh 1)" | grep '^codec/decode/size=1024 .* 256  *1.00 KiB'
    blocks sh 2 | while read -r command _; do grep -E "^step .* $command( |$)" "$source/.ci/run"; done
    grep -F "$(blocks sh 3)" "$source/docs/changes.md" # Which is run there.
    ;;
analysis.md | sql.md)
    stored output cold warm
    run "$(blocks sh)"
    [[ -s report.html || -s benchmarks.json ]]
    ;;
regressions.md)
    stored output old-output new-output
    # The stored runs have one process and few samples, and may be inconclusive.
    run "$(blocks sh | sed 's/^runsheet compare[^#]*/& || (($? == 3)) /')" | grep ' per_iter_time_s '
    ;;
changes.md)
    codec_project
    git tag v1.0 && git checkout --quiet -b topic
    read_twice && commit
    echo '// A remark.' >>bench.cpp && commit
    script bench-main "WORK='serial serial serial' exec subject recordings \"\$@\""
    script bench-branch "WORK=serial exec subject recordings \"\$@\""
    seq 100000 >data
    run "$(blocks sh | sed 's/^runsheet ab[^#]*/& || (($? == 1)) /')" >said
    grep '^codec/decode/size=1024  *per_iter_tokens .* regression' said
    grep "^FOUND: $(git rev-parse --short=10 HEAD~) " said
    grep '^recordings/work .* [0-9]* pair' said
    grep '^command .* regression' said
    ;;
cpu-details.md)
    script bench-main 'exec counted planted -k copies --repeat 1 "$@"'
    script bench-branch 'NEW=1 exec counted planted -k copies --repeat 1 "$@"'
    run "$(blocks sh)" >said
    grep 'regression  *copies +' said
    grep '^it got worse' said
    grep '^steady  *0\.' said
    ;;
history.md)
    for night in {1..8}; do
        SCALE=$((night / 6 + 1)) benchmarks --repeat 1 --label "commit=c$night" --output-dirname nights
    done
    forget_machine_speed nights
    run "$(blocks sh)" | grep 'per_iter_device_time_s .* step .* c6 .* regression'
    ;;
doctor.md)
    CUDA_VISIBLE_DEVICES='' run "$(blocks sh)" | grep '^clock resolution  *ok'
    grep '^| NVIDIA driver | unavailable' doctor.md
    ;;
gpu-details.md)
    stored output
    script python 'exec plain_program serial'
    run "$(blocks sh)" 2>&1 | grep 'of GPU time, with 10 kernel calls'
    ;;
python.md)
    # tests/python/wheel.sh runs the first command, which installs the package.
    blocks python 3 >sorting.py
    blocks python 4 >test_sorting.py
    sed 's/"sorted": sorted/"sorted": lambda items: sorted(sorted(items), key=abs)/' sorting.py >slower.py
    script pytest 'exec python3 -m pytest -p runsheet._pytest_plugin "$@"'
    run "$(blocks sh 2 | sed 's/^runsheet ab .*/& --time-budget 5 || (($? == 1 || $? == 3))/')" >said
    grep '^sorting/sort/size=1000/by=heap .* 1000 ' said
    grep '^test_sorting/test_sorted/size=10: time' said
    python3 -c "$(blocks python 1 && blocks python 2 && blocks python 5 && blocks python 6)" | tee said
    grep '^reversed .*× (' said
    grep '^1 Failed to trace builtin operator' said
    grep '^heap  *[0-9]' said
    ;;
pytorch.md)
    printf '%s\n' 'import torch' 'MODELS = {"sine": lambda: (torch.sin, (torch.ones(4),))}' >models.py
    blocks python >real.py
    echo 'import sys; assert sys.argv[1:] == ["--epochs", "1"]' >train.py
    script torchrun 'exec python3 -m torch.distributed.run --master-addr=127.0.0.1 "$@"'
    TORCHINDUCTOR_CACHE_DIR=$PWD/cache run "$(blocks sh | sed 's/^runsheet-torch [a-z]*.py .*/& --processes 1/')"
    [[ $(grep -c '"status":"ok"' output/results.jsonl) == 8 && -s output/operators.jsonl ]]
    ;;
guide-google-benchmark.md)
    export XDG_CACHE_HOME=$PWD/cache GIT_CONFIG_GLOBAL=$PWD/git-settings
    git init --quiet --initial-branch main project && cd project
    printf '%s\n' '#include <benchmark/benchmark.h>' \
        'void spin(benchmark::State& s) { for (auto _ : s) for (int i = 0; i < 1000; ++i) benchmark::DoNotOptimize(i); }' \
        'BENCHMARK(spin);' 'BENCHMARK_MAIN();' >bench.cpp
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(mine CXX)' 'add_executable(bench bench.cpp)' \
        'target_link_libraries(bench benchmark)' >CMakeLists.txt
    git add . && commit && git tag v1.0 && git checkout --quiet -b topic
    sed -i s/1000/4000/ bench.cpp && commit
    run "$(blocks sh 1 | sed 's/^runsheet ab.*/& || (($? == 1))/')" >said
    grep '^spin .* regression' said
    grep "^FOUND: $(git rev-parse --short=10 HEAD) " said
    mkdir nights && tee old.json new.json nights/1.json <"$source/tests/analyzer/files/google.json" >/dev/null
    run "$(blocks sh 2 | sed 's/^runsheet compare.*/& || (($? == 3))/')" | grep ' per_iter_time_s '
    [[ -s report.html ]]
    ;;
guide-struct.md)
    # consumers.sh tries the wrap file. Here Meson finds the installed runsheet.
    blocks meson >meson.build
    cp examples/hash_maps.cpp bench.cpp
    run "$(blocks sh) --key memory_bytes" | grep 'by memory_bytes'

    [[ $(runsheet sql --format csv 'select count(*) from results where median_per_iter_found = size' output | tail -n 1) == 4 ]]
    ;;
guide-slow-compile.md)
    # The time of one run a side is the machine's to decide, so a regression in it is no fault.
    TORCHINDUCTOR_CACHE_DIR=$PWD/cache run "$(blocks sh) || ((\$? == 1 || \$? == 3))" >said
    grep '^self.steps .* train.py:15 in forward  *3 ' said
    grep '^self.steps .* train.py:15 in forward  *3  *0 ' said
    grep '^patterns that Inductor matched  *8$' said
    grep 'dynamo_unique_graphs  *4  *1 .* improvement' said
    ;;
guide-nightly.md)
    blocks python >models.py
    # One night's results stand for the night before too, with less memory.
    run "$(blocks sh 1 | sed 's/--verify/& --processes 2/')"
    python3 - <<'PYTHON'
import json
for line in list(map(json.loads, open("nights/results.jsonl"))):
    del line["fingerprint"]
    line.update(run="before", timestamp=line["timestamp"] - 1e5, attempt=line["attempt"] - 10**11)
    line["metrics"]["tensor_peak_bytes"] = [size // 2 for size in line["metrics"]["tensor_peak_bytes"]]
    print(json.dumps(line), file=open("nights/before.jsonl", "a"))
PYTHON
    run "$(blocks sh 2 && blocks sh 3) && ((status == 1))"
    [[ $(grep -c '| tensor_peak_bytes |.* regression ' comment.md) -ge 2 && -s report.html ]]
    grep '| torch_cold_compile_time_s |' comment.md
    grep '| first_python_calls |' comment.md
    grep '"compression_ratio"' records.json
    ;;
guide-ci-gate.md)
    codec_project
    git update-ref refs/remotes/origin/main HEAD
    read_twice && commit
    export GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=summary.md GITHUB_SHA=abc HISTORY=nights
    for step in Time History; do
        run "$(blocks yaml | sed "1,/name: $step/d" | sed '0,/run: |/d; /- name:/,$d')" || echo "$step: $?" >>failed
    done
    cat summary.md
    [[ $(cat failed) == 'Time: 1' ]]
    grep '^| codec/decode/size=1024 | per_iter_tokens | 256 | 512 |.* regression ' summary.md
    grep -F '"commit":"abc"' nights/results.jsonl >/dev/null
    ;;
*) exit 2 ;;
esac
