-- The tables that `run` prints. A time is the least, over the rounds, of each round's median.
create temp view good as select * from results where status = 'ok';

create temp view figure as
select case suite when 'cost' then substr(id, 6) else suite || '/' || benchmark end as name,
    min(median_per_iter_time_s) as time, max(max_resident_bytes) / 1e6 as megabytes,
    max(max_bytes_kept_per_record) as kept
from good group by 1;

-- How much a microbenchmark's answer moves from run to run: the mean relative standard deviation.
create temp view scatter as
select suite, 100 * avg(deviation) as percent from (
    select suite, sqrt(avg(t * t) - avg(t) * avg(t)) / avg(t) as deviation
    from (select suite, id, median_per_iter_time_s as t from good where id like '%size%')
    group by suite, id)
group by suite;

create temp view shown as
select name, time, case when time < 1e-6 then printf('%.3g ns', time * 1e9)
    when time < 1e-3 then printf('%.3g µs', time * 1e6)
    when time < 1 then printf('%.3g ms', time * 1e3) else printf('%.3g s', time) end as text
from figure;

-- `most` is the greatest share of the peer's time that meets the target.
with pair(work, beside, ours, peer, target, most) as (values
    ('24 fields to JSON', 'RapidJSON', 'json/runsheet', 'json/rapidjson', '6× faster', 1 / 6.0),
    ('', 'Boost.JSON', 'json/runsheet', 'json/boost_json', '', null),
    ('', 'nlohmann', 'json/runsheet', 'json/nlohmann', '', null),
    ('', 'fmt by hand', 'json/runsheet', 'json/fmt', '', null),
    ('16 adds to a counter', 'prometheus-cpp', 'counter/runsheet/threads=1', 'counter/prometheus/threads=1', '10× faster', 0.1),
    ('', 'a relaxed atomic', 'counter/runsheet/threads=1', 'counter/atomic/threads=1', '', null),
    ('', 'Google Benchmark', 'counter/runsheet/threads=1', 'counter/google/threads=1', '', null),
    ('with two threads', 'itself with one', 'counter/runsheet/threads=2', 'counter/runsheet/threads=1', 'no slower', 1.05),
    ('', 'prometheus-cpp', 'counter/runsheet/threads=2', 'counter/prometheus/threads=2', '', null),
    ('', 'a relaxed atomic', 'counter/runsheet/threads=2', 'counter/atomic/threads=2', '', null),
    ('16 scoped timers', 'two clock reads each', 'timer/runsheet', 'timer/clock', 'at most 1.1×', 1.1),
    ('16 events, log off', 'spdlog', 'event_off/runsheet', 'event_off/spdlog', '5× faster', 0.2),
    ('an empty loop', 'Google Benchmark', 'empty_loop', 'micro_google/empty_loop', 'no slower', 1.05),
    ('20 microbenchmarks', 'Google Benchmark', 'micro/runsheet', 'micro/google', '5× faster', 0.2),
    ('fold 100,000 records', 'counting them', 'decode/totals/records=100000', 'decode/count/records=100000', 'at most 3×', 3),
    ('also by kernel', 'counting them', 'decode/kernels/records=100000', 'decode/count/records=100000', '', null),
    ('20,000 traced launches', 'a bare CUPTI client', 'tracing/runsheet/launches=20000', 'tracing/floor/launches=20000', 'at most 1.05×', 1.05),
    ('one launch to its result', 'a bare CUPTI client', 'tracing/runsheet/launches=1', 'tracing/floor/launches=1', 'at most 1.5×', 1.5),
    ('', 'torch.profiler', 'tracing/runsheet/launches=1', 'torch_profiler/launch', '', null),
    ('a sheet of 1 GB', 'DuckDB', 'sheet/runsheet', 'sheet/duckdb', '1.5× faster', 1 / 1.5),
    ('rebuild one benchmark', 'Google Benchmark', 'rebuild/runsheet', 'rebuild/google', 'at most 2×', 2),
    ('with precompiled headers', 'Google Benchmark', 'precompiled/runsheet', 'precompiled/google', '', null))
select work as Work, beside as Beside, a.text as Ours, b.text as Theirs,
    case when a.time is null or b.time is null then 'not measured'
        when a.time < b.time / 1.05 then printf('%.1f× faster', b.time / a.time)
        else printf('%.2f× as long', a.time / b.time) end as Ratio,
    target || case when a.time / b.time <= most then ': met'
        when a.time / b.time > most then ': missed' else '' end as Target
from pair left join shown a on a.name = ours left join shown b on b.name = peer;

with other(what, ours, theirs, most) as (values
    ('Scatter of the 20 microbenchmarks, in %', (select percent from scatter where suite = 'micro'),
        (select percent from scatter where suite = 'micro_google'), (select percent from scatter where suite = 'micro_google')),
    ('Bytes kept for a record', (select max(kept) from figure), null, 32),
    ('Memory for the sheet, in MB', (select megabytes from figure where name = 'sheet/runsheet'),
        (select megabytes from figure where name = 'sheet/duckdb'), 200))
select what as Figure, round(ours, 1) as Ours, round(theirs, 1) as Theirs,
    case when ours is null then 'not measured'
        else printf('at most %.3g: %s', most, iif(ours <= most, 'met', 'missed')) end as Target
from other;

with growth(what, small, large) as (values
    ('compile 20 and 200 fields', 'fields/1', 'fields/10'),
    ('run 1,000 and 10,000 experiments', 'experiments/1', 'experiments/10'),
    ('resume them', 'resume/1', 'resume/10'),
    ('fold 100,000 and 1,000,000 records', 'decode/totals/records=100000', 'decode/totals/records=1000000'),
    ('sheet of 20 and 200 MB', 'sheet/1', 'sheet/10'),
    ('compare', 'compare/1', 'compare/10'),
    ('speedup', 'speedup/1', 'speedup/10'),
    ('sql, with samples', 'sql/1', 'sql/10'),
    ('export to ClickHouse', 'clickhouse/1', 'clickhouse/10'),
    ('export to Google Benchmark', 'google-benchmark/1', 'google-benchmark/10'),
    ('html', 'html/1', 'html/10'))
select what as "At ten times the size", a.text as Time, b.text as "Then", round(b.time / a.time, 1) as Factor,
    cast(round(c.megabytes) as integer) as MB, cast(round(d.megabytes) as integer) as "MB then"
from growth left join shown a on a.name = small left join shown b on b.name = large
    left join figure c on c.name = small left join figure d on d.name = large;
