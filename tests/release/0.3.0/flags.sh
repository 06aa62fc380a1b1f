#!/usr/bin/env bash
# flags.sh: the flags and the exit status that this release adds to `runsheet`. It runs in an empty
# folder, with bench and runsheet on the path.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR

bench -k 1024/order=up --repeat 2 --iterations-per-run 3
mkdir elsewhere
sed 's/"cpu":"[^"]*"/"cpu":"another"/' output/results.jsonl >elsewhere/results.jsonl
status=0
runsheet compare output elsewhere --latest || status=$?
((status == 3))
runsheet compare output elsewhere --across-machines --key per_iter_time_s --format csv >rows || (($? == 3))
grep -E ',1,[^,]*,[^,]*,unsure,' rows
runsheet sheet output --columns time_s --format csv | grep -E '^[0-9]'

bench -k 1024/order=up --repeat 2 --one-at-a-time --output-dirname alone
status=0
runsheet ab --command true false --one-at-a-time || status=$?
((status == 1))

git init --quiet repository
cd repository
export XDG_CACHE_HOME=$PWD/../cache
for program in true true false false; do
    echo "$program" >source
    git add source
    git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --allow-empty --message "$program"
done
runsheet bisect HEAD~3 HEAD --build 'cp source program' --run 'sh program' --command --format csv |
    grep "^$(git rev-parse --short=10 HEAD~),false,.*,culprit,"
