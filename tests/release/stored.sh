#!/usr/bin/env bash
# stored.sh RELEASE: what that release wrote opens whole, and can be added to. It runs in an empty
# folder, with bench and runsheet on the path. Later versions may add columns, but change none.
set -Eeuo pipefail
trap 'echo "FAILED at line $LINENO"' ERR
release=$1
cp -r "$release/output" "$release/history.db" .
chmod -R u+w .

runsheet sheet output --format csv --columns "$(head -n 1 "$release/expected/sheet.csv")" 2>warnings |
    diff - "$release/expected/sheet.csv"
[[ ! -s warnings ]]

same_tables() { # SOURCE...
    local file table
    for file in "$release"/expected/sql/*.csv; do
        table=$(basename "$file" .csv)
        runsheet sql --format csv "select \"$(head -n 1 "$file" | sed 's/,/","/g')\" from $table
            where run != 'today' order by rowid" "$@" </dev/null | diff - "$file"
    done
}
same_tables output
same_tables --database history.db

bench --filter 1024/order=up --repeat 2 --iterations-per-run 1 --replay --label commit=new --run-id today
for file in results rewrites; do
    [[ $release == */0.1.0 ]] || break # Its run "second" is of this program.
    keys() { grep "\"run\":\"$1\".*1024/order=up" "output/$file.jsonl" | grep -o '"[a-z0-9_]*":' | sort -u; }
    [[ -z $(comm -23 <(keys second) <(keys today)) && $(keys second | wc -l) -gt 9 ]]
done
cmp --bytes "$(wc -c <"$release/output/results.jsonl")" "$release/output/results.jsonl" output/results.jsonl
[[ $(runsheet sql --format csv --database history.db "select count(*) from results where run = 'today'" output |
    tail -n 1) == 1 ]]
same_tables --database history.db
