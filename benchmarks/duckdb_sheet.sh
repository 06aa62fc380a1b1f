#!/usr/bin/env bash
# duckdb_sheet.sh compute FILE | check: prints SQL by which DuckDB computes the statistics of
# `runsheet sheet` into theirs.csv, or fails unless ours.csv has the same. It is told the file's
# layout, sorts each list once, and divides finished statistics by the iterations.
set -euo pipefail
stored=(total_time_s per_iter_time_s total_cpu_time_s per_iter_cpu_time_s tokens input_bytes parse_time_s)
derived=(tokens input_bytes parse_time_s)
statistics=(min median mean std p95 max first)

if [[ $1 == check ]]; then
    echo "select case when count(*) = (select count(*) from 'ours.csv') and bool_and(true"
    for key in "${stored[@]}" "${derived[@]/#/per_iter_}"; do
        for each in "${statistics[@]}"; do
            echo "and abs(a.${each}_$key - b.${each}_$key) <= 1e-9 * a.max_$key"
        done
    done
    echo ") then 'The sheets agree.' else error('the sheets differ') end as verdict"
    echo "from read_csv('ours.csv', sample_size = -1) a join read_csv('theirs.csv', sample_size = -1) b using (run, id);"
    exit
fi

lists=$(printf '%s double[], ' "${stored[@]}") values=$(printf '%s double, ' "${stored[@]}")
echo "set threads = 1; create macro at_share(sorted, share) as
    sorted[floor((len(sorted) - 1) * share)::int + 1] * (1 - (len(sorted) - 1) * share % 1) +
    sorted[ceil((len(sorted) - 1) * share)::int + 1] * ((len(sorted) - 1) * share % 1);
copy (select *"
for key in "${derived[@]}"; do
    for each in "${statistics[@]:0:6}"; do echo ", ${each}_$key / iterations as ${each}_per_iter_$key"; done
    echo ", first_$key as first_per_iter_$key"
done
echo "from (select id, status, run, iterations"
for key in "${stored[@]}"; do
    echo ", ${key}[1] as min_$key, at_share($key, 0.5::double) as median_$key, list_avg($key) as mean_$key,
        list_stddev_samp($key) as std_$key, at_share($key, 0.95::double) as p95_$key, ${key}[-1] as max_$key,
        first_call.$key as first_$key"
done
echo "from (select id, status, run, iterations, first_call"
for key in "${stored[@]}"; do echo ", list_sort(metrics.$key) as $key"; done
echo "from read_json('$2', format = 'newline_delimited', columns = {id: 'text', status: 'text', run: 'text',
    iterations: 'double', metrics: 'struct(${lists%, })', first_call: 'struct(${values%, })'})))) to 'theirs.csv';"
