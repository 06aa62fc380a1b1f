-- The tables that `run` prints. The sides take turns, and each row is the round whose ratio is the
-- median, so that the machine's drift falls on both.
create temp view good as select rowid as read_as, * from results where status = 'ok';

create temp view trial as
select name, row_number() over (partition by name order by timestamp, read_as) as round, time, megabytes, kept,
    case when time < 1e-6 then printf('%.3g ns', time * 1e9) when time < 1e-3 then printf('%.3g µs', time * 1e6)
        when time < 1 then printf('%.3g ms', time * 1e3) else printf('%.3g s', time) end as text
from (select iif(suite = 'cost', substr(id, 6), suite || '/' || benchmark) as name, timestamp, read_as,
    median_per_iter_time_s as time, max_resident_bytes / 1e6 as megabytes, max_bytes_kept_per_record as kept
    from good where id not like '%size%');

create temp view figure as
select * from trial union all
select 'slowest/' || name, 1, max(time), megabytes, kept, text from trial where name like 'counter/%' group by name union all
select 'fastest/' || name, 1, min(time), megabytes, kept, text from trial where name like 'counter/%' group by name;

create temp view middle as
select * from (
    select a.name as ours, b.name as peer, a.text as our_time, b.text as their_time, a.time / b.time as share,
        min(a.time / b.time) over rounds as least, max(a.time / b.time) over rounds as greatest,
        coalesce(a.megabytes, a.kept * substr(a.name, instr(a.name, '=') + 1) / 1e6) as our_megabytes,
        coalesce(b.megabytes, b.kept * substr(b.name, instr(b.name, '=') + 1) / 1e6) as their_megabytes,
        row_number() over (partition by a.name, b.name order by a.time / b.time) as place, count(*) over rounds as count
    from figure a join figure b using (round) window rounds as (partition by a.name, b.name))
where place = count / 2 + 1;

-- How much a microbenchmark's answer moves from run to run: the mean relative standard deviation.
create temp view scatter as
select suite, 100 * avg(deviation) as percent from (
    select suite, sqrt(avg(t * t) - avg(t) * avg(t)) / avg(t) as deviation
    from (select suite, id, median_per_iter_time_s as t from good where id like '%size%')
    group by suite, id)
group by suite;

-- The widest gap between the two harnesses' answers for one microbenchmark.
create temp view gap as
select max(max(ours / theirs, theirs / ours)) as factor from (
    select min(iif(suite = 'micro', median_per_iter_time_s, null)) as ours,
        min(iif(suite = 'micro_google', median_per_iter_time_s, null)) as theirs
    from good where id like '%size%' group by replace(replace(id, 'micro/', ''), ':', '='));

-- `most` is the greatest share of the peer's time that meets the target.
with pair(work, beside, ours, peer, target, most) as (values
    ('24 fields to JSON', 'RapidJSON', 'json/runsheet', 'json/rapidjson', '7× faster', 1 / 7.0),
    ('', 'Boost.JSON', 'json/runsheet', 'json/boost_json', '', null),
    ('', 'nlohmann', 'json/runsheet', 'json/nlohmann', '', null),
    ('', 'fmt by hand', 'json/runsheet', 'json/fmt', '', null),
    ('16 adds to a counter', 'prometheus-cpp', 'counter/runsheet/other=idle', 'counter/prometheus/other=idle', '10× faster', 0.1),
    ('', 'a relaxed atomic', 'counter/runsheet/other=idle', 'counter/atomic/other=idle', '', null),
    ('', 'Google Benchmark', 'counter/runsheet/other=idle', 'counter/google/other=idle', '', null),
    ('the slowest of 25 processes', 'prometheus-cpp in its fastest', 'slowest/counter/runsheet/other=idle', 'fastest/counter/prometheus/other=idle', '10× faster', 0.1),
    ('with two threads', 'itself alone', 'counter/runsheet/other=sharing', 'counter/runsheet/other=idle', 'within 5%', 1.05),
    ('', 'itself beside an unrelated thread', 'counter/runsheet/other=sharing', 'counter/runsheet/other=busy', '', null),
    ('', 'prometheus-cpp', 'counter/runsheet/other=sharing', 'counter/prometheus/other=sharing', '', null),
    ('', 'a relaxed atomic', 'counter/runsheet/other=sharing', 'counter/atomic/other=sharing', '', null),
    ('16 values to a distribution', 'prometheus-cpp', 'observe/runsheet', 'observe/prometheus', '8× faster', 1 / 8.0),
    ('to a plain member, with no recorder', 'prometheus-cpp', 'observe/member', 'observe/prometheus', '', null),
    ('16 sets of a gauge', 'prometheus-cpp', 'gauge/runsheet/threads=1', 'gauge/prometheus/threads=1', '', null),
    ('on each of two threads', 'itself alone', 'gauge/runsheet/threads=2', 'gauge/runsheet/threads=1', 'at most 1.5×', 1.5),
    ('', 'prometheus-cpp', 'gauge/runsheet/threads=2', 'gauge/prometheus/threads=2', '', null),
    ('add to three members', 'one row for all calls', 'members/runsheet', 'members/shared', '', null),
    ('16 scoped timers', 'two clock reads each', 'timer/runsheet', 'timer/clock', 'at most 1.1×', 1.1),
    ('16 events, log off', 'spdlog', 'event_off/runsheet', 'event_off/spdlog', '5× faster', 0.2),
    ('each behind a check', 'spdlog', 'event_guarded/runsheet', 'event_guarded/spdlog', '5× faster', 0.2),
    ('20,000 events, each flushed', 'spdlog', 'event_files/runsheet/buffered=false/threads=1', 'event_files/spdlog/buffered=false/threads=1', 'at most 1.1×', 1.1),
    ('from two threads', 'itself alone', 'event_files/runsheet/buffered=false/threads=2', 'event_files/runsheet/buffered=false/threads=1', 'no slower', 1),
    ('', 'spdlog', 'event_files/runsheet/buffered=false/threads=2', 'event_files/spdlog/buffered=false/threads=2', '', null),
    ('20,000 events, buffered', 'spdlog', 'event_files/runsheet/buffered=true/threads=1', 'event_files/spdlog/buffered=true/threads=1', '2× faster', 0.5),
    ('from two threads', 'itself alone', 'event_files/runsheet/buffered=true/threads=2', 'event_files/runsheet/buffered=true/threads=1', 'no slower', 1),
    ('', 'spdlog', 'event_files/runsheet/buffered=true/threads=2', 'event_files/spdlog/buffered=true/threads=2', '', null),
    ('an empty loop', 'Google Benchmark', 'empty_loop', 'micro_google/empty_loop', 'within 5%', 1.05),
    ('a short body on `.threads({1})`', 'itself with no such axis', 'short_body/team/threads=1', 'short_body/plain', 'within 5%', 1.05),
    ('20 microbenchmarks', 'Google Benchmark', 'micro/runsheet', 'micro/google', 'sooner', 1),
    ('', 'it at 50 ms a benchmark', 'micro/runsheet', 'micro/google_short', '', null),
    ('fold 100,000 records', 'counting them', 'decode/totals/records=100000', 'decode/count/records=100000', 'at most 3×', 3),
    ('out of order', 'counting them', 'decode/two_streams/records=100000', 'decode/count/records=100000', 'at most 3×', 3),
    ('also by kernel', 'counting them', 'decode/kernels/records=100000', 'decode/count/records=100000', '', null),
    ('20,000 traced launches', 'a bare CUPTI client', 'tracing/runsheet/launches=20000', 'tracing/floor/launches=20000', 'at most 1.05×', 1.05),
    ('one launch to its result', 'a bare CUPTI client', 'tracing/runsheet/launches=1', 'tracing/floor/launches=1', 'at most 1.5×', 1.5),
    ('', 'torch.profiler', 'tracing/runsheet/launches=1', 'torch_profiler/launch', '', null),
    ('a sheet of 1 GB', 'DuckDB', 'sheet/runsheet', 'sheet/duckdb', '1.5× faster', 1 / 1.5),
    ('a million events for `sql`', 'the `sqlite3` program', 'load/runsheet', 'load/sqlite', 'no slower', 1),
    ('with a file of another table', 'the `sqlite3` program', 'load/two_files', 'load/sqlite', 'no slower', 1),
    ('with a file of the same table and run', 'the `sqlite3` program', 'load/copy', 'load/sqlite', '', null),
    ('compile a file that only records', 'prometheus-cpp', 'library/runsheet', 'library/prometheus', 'at most 1.4×', 1.4),
    ('build the README''s program from headers', 'a minimal CLI11 program', 'headers/runsheet', 'headers/cli11', 'at most 3×', 3),
    ('compile `timed_run` with `cuda_probe`', 'runsheet 0.2.0', 'own_harness/now', 'own_harness/released', 'at most 0.5×', 0.5),
    ('rebuild one benchmark', 'Google Benchmark', 'rebuild/runsheet', 'rebuild/google', 'at most 1.3×', 1.3),
    ('with precompiled headers', 'Google Benchmark', 'precompiled/runsheet', 'precompiled/google', '', null))
select work as Work, beside as Beside, our_time as Ours, their_time as Theirs,
    case when share is null then 'not measured'
        when share < 1 / 1.2 and share > 0.5 then printf('%.2f× faster (%.2f to %.2f)', 1 / share, 1 / greatest, 1 / least)
        when share <= 0.5 then printf('%.1f× faster (%.1f to %.1f)', 1 / share, 1 / greatest, 1 / least)
        else printf('%.2f× as long (%.2f to %.2f)', share, least, greatest) end as "Ratio (and range)",
    target || case when share <= most then ': met' when share > most then ': missed' else '' end as Target
from (select *, row_number() over () as line from pair) left join middle using (ours, peer) order by line;

with other(what, ours, theirs, most) as (values
    ('Scatter of the 20 microbenchmarks, in %', (select percent from scatter where suite = 'micro'),
        (select percent from scatter where suite = 'micro_google'), (select percent from scatter where suite = 'micro_google')),
    ('Widest gap between their answers, as a factor', (select factor from gap), null, 1.5),
    ('Bytes kept for a record', (select max(kept) from figure), null, 32),
    ('Memory for the sheet, in MB', (select max(megabytes) from figure where name = 'sheet/runsheet'),
        (select max(megabytes) from figure where name = 'sheet/duckdb'), 200))
select what as Figure, round(ours, 2) as Ours, round(theirs, 2) as Theirs,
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
    ('export to PyTorch''s database', 'pytorch/1', 'pytorch/10'),
    ('html', 'html/1', 'html/10'),
    ('history', 'history/1', 'history/10'),
    ('compare 499 and 4,990 keys', 'keys/1', 'keys/10'),
    ('sql on 100,000 and 1,000,000 events', 'events/1', 'events/10'),
    ('compiles, on 20,000 and 200,000', 'compiles/1', 'compiles/10'),
    ('read 2,000 and 20,000 results of pytest-benchmark', 'pytest/1', 'pytest/10'),
    ('of hyperfine', 'hyperfine/1', 'hyperfine/10'),
    ('of `benchmarks/dynamo`', 'dynamo/1', 'dynamo/10'),
    ('of PyTorch''s database', 'records/1', 'records/10'),
    ('read a trace of 200,000 and 2,000,000 events', 'trace/1', 'trace/10'),
    ('ab on 4 and 40 experiments', 'ab/1', 'ab/10'),
    ('bisect over 10 and 100 commits', 'bisect/1', 'bisect/10'))
select what as Work, their_time as "Time, small", our_time as "Time, large", round(share, 1) as Factor,
    cast(round(their_megabytes) as integer) as "MB, small", cast(round(our_megabytes) as integer) as "MB, large"
from (select *, row_number() over () as line from growth) left join middle on ours = large and peer = small order by line;
