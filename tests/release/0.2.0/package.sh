#!/usr/bin/env bash
# package.sh: the Python package's names, and the flags and the command that came with it.
# It runs in an empty folder, with python3 and runsheet on the path and the package on PYTHONPATH.
set -euxo pipefail
program=$(dirname "$0")/package.py

python3 -B "$program" --repeat 2 --quick --data "$program" --profile-ops
python3 -B "$program" check
runsheet sql 'select max_total_op_cpu_time_s from results' output
[[ $(runsheet compiles watched) == "Nothing was compiled." ]]
for name in $(python3 -c 'import runsheet; print(*runsheet.__all__)'); do
    grep -qw "runsheet.$name" "$(dirname "$0")"/../*/package.py
done
