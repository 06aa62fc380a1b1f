#!/usr/bin/env bash
# ab_gate.sh RUNSHEET SUBJECT [TRIALS]: how often `runsheet ab` raises a false alarm and how often it
# catches a 5% slowdown, while another process keeps a core busy. Beside it is `runsheet compare` on
# one ordinary run of each side.
set -euo pipefail
runsheet=$(realpath "$1") subject=$(realpath "$2") trials=${3:-20}
work=$(mktemp -d)
sha256sum /dev/zero &
load=$!
trap 'kill "$load"; rm -rf "$work"' EXIT
cd "$work"

program() { # NAME SLOWER
    printf '#!/bin/sh\nSLOWER=%s exec %q "$@"\n' "$2" "$subject" >"$1"
    chmod +x "$1"
}

# Prints 1 if the gate finds a regression whose id starts with PREFIX, and else 0.
finds() { # PREFIX ARGUMENT...
    local status=0
    "$runsheet" "${@:2}" --format csv >verdicts 2>errors || status=$?
    ((status < 2)) || { cat errors >&2 && exit 2; }
    grep -q "^$1.*,regression," verdicts && echo 1 || echo 0
}

program old -
for kind in "false alarms" "5% slowdowns caught"; do
    by_ab=0 by_compare=0 ab_seconds=0
    for ((trial = 0; trial < trials; ++trial)); do
        slower=$((trial % 10)) prefix=gate/$((trial % 10))_
        [[ $kind == false* ]] && slower=- prefix=gate/
        program new "$slower"
        began=$SECONDS
        found=$(finds "$prefix" ab ./old ./new)
        by_ab=$((by_ab + found)) ab_seconds=$((ab_seconds + SECONDS - began))
        echo "trial $trial: $found, in $((SECONDS - began)) s" >&2
        for side in old new; do "./$side" --no-resume --output-dirname "$side.out" >/dev/null; done
        found=$(finds "$prefix" compare old.out new.out)
        by_compare=$((by_compare + found))
    done
    echo "$kind, of $trials: ab $by_ab ($((ab_seconds / trials)) s each), compare $by_compare"
done
