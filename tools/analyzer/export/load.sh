#!/bin/sh
# Loads this folder into ClickHouse. Arguments go to clickhouse-client, such as --host and --database.
# Rows pass through a staging table, since only that can leave out those already there. The engine
# merges away what two loads at the same moment both add.
set -eu
here=$(dirname "$0")
client="${CLICKHOUSE_CLIENT:-clickhouse-client} --max_query_size=16777216 --max_ast_elements=10000000 --max_expanded_ast_elements=10000000"
work=$(mktemp -d)
staging=runsheet_staging_$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')
trap '$client "$@" --query "DROP TABLE IF EXISTS $staging" </dev/null; rm -rf "$work"' EXIT

$client "$@" --multiquery <"$here/schema.sql"
$client "$@" --query "SELECT table, name, type FROM system.columns WHERE database = currentDatabase()" \
    </dev/null >"$work/columns"
# A line of alter.sql is: ALTER TABLE `table` ADD COLUMN `name` type;
awk 'NR == FNR { type["`" $1 "` `" $2 "`"] = $3 ";"; next }
    { there = type[$3 " " $6] }
    there == "" { print; next }
    there == $7 || there ~ /String/ || (there ~ /Float64/ && $7 ~ /[(]Int64/) { next }
    there ~ /[(]Int64/ && $7 ~ /Float64/ { $4 = "MODIFY"; print; next }
    { print "Nothing was loaded: " $3 " has the column " $6 " as " there " these rows need " $7 >"/dev/stderr"; exit 2 }' \
    "$work/columns" "$here/alter.sql" >"$work/alter.sql"
[ ! -s "$work/alter.sql" ] || $client "$@" --multiquery <"$work/alter.sql"

awk '/^CREATE TABLE/ { gsub("`", "", $6); print $6 }' "$here/schema.sql" | while read -r table; do
    [ -s "$here/$table.jsonl" ] || continue
    typed=$(awk -v table="\`$table\`" '$3 == table { sub(";", "", $7); printf "%s%s %s", n++ ? ", " : "", $6, $7 }' "$here/alter.sql")
    # shellcheck disable=SC2016 # The backticks are SQL's.
    names=$(printf '%s' "$typed" | sed 's/` [^,]*/`/g')
    # A list of columns can be too long for an argument.
    printf '%s\n' "CREATE TABLE $staging ($typed) ENGINE = MergeTree ORDER BY row_id" | $client "$@"
    $client "$@" --query "INSERT INTO $staging FORMAT JSONEachRow" <"$here/$table.jsonl"
    printf '%s\n' "INSERT INTO \`$table\` ($names) SELECT $names FROM $staging WHERE row_id NOT IN
        (SELECT row_id FROM \`$table\` WHERE row_id IN (SELECT row_id FROM $staging))" | $client "$@"
    $client "$@" --query "DROP TABLE $staging" </dev/null
done
