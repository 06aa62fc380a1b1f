embedded_page = custom_target('embedded_page',
  output: 'embedded_page.cpp',
  command: [find_program('../../scripts/embed'),
    'clickhouse_loader=', files('export/load.sh'),
    'page_body=', files('page/body.html'),
    'page_style=', files('page/style.css'),
    'page_script=', files('page/script/format.js', 'page/script/view.js', 'page/script/origin.js', 'page/script/ranking.js',
      'page/script/elements.js', 'page/script/remarks.js', 'page/script/navigation.js', 'page/script/charts.js', 'page/script/plots.js',
      'page/script/lines.js', 'page/script/flames.js', 'page/script/costs.js', 'page/script/compiles.js', 'page/script/tables.js',
      'page/script/report.js'),
    'chart_library=', has_chartjs ? files(get_option('chartjs')) : [],
  ],
  capture: true,
)

analyzer_sources = files(
  'model/costs.cpp', 'model/figure.cpp',  'model/result.cpp', 'model/runs.cpp', 'model/selection.cpp',
  'model/statistics.cpp',
  'input/json_parser.cpp',
  'importers/google.cpp', 'importers/hyperfine.cpp', 'importers/nvbench.cpp', 'importers/profiler/events.cpp', 'importers/profiler/launches.cpp', 'importers/profiler/operators.cpp',
  'importers/profiler/trace_result.cpp', 'importers/pytest_benchmark.cpp', 'importers/pytorch/model_run.cpp', 'importers/pytorch/records.cpp',
  'importers/pytorch/settings.cpp', 'importers/pytorch/table.cpp', 'importers/runsheet.cpp', 'importers/upgrade.cpp', 'importers/xla.cpp',
  'loading/labelled_keys.cpp', 'loading/load.cpp', 'loading/load_results.cpp', 'loading/sources.cpp',
  'output/print_answer.cpp',
  'tables/relations.cpp', 'tables/sheet_options.cpp', 'tables/sheet_row.cpp',
  'judge/causes.cpp', 'judge/comparison.cpp', 'judge/conditions.cpp', 'judge/coverage.cpp', 'judge/differences.cpp',
  'judge/examine.cpp', 'judge/finding_rows.cpp', 'judge/gate.cpp', 'judge/hearing.cpp', 'judge/keys.cpp',
  'judge/level.cpp', 'judge/pairing.cpp', 'judge/sides.cpp',
  'trends/change_points.cpp', 'trends/commit_order.cpp', 'trends/run_history.cpp', 'trends/series.cpp',
  'diagnosis/diagnosis.cpp', 'diagnosis/fact_pairs.cpp', 'diagnosis/show_compiles.cpp',
  'pairs/code_trace.cpp', 'pairs/contender.cpp', 'pairs/duel.cpp', 'pairs/line_up.cpp', 'pairs/pair_source.cpp', 'pairs/same_code.cpp',
  'builds/build_system.cpp', 'builds/builder.cpp', 'builds/checkout.cpp', 'builds/own_paths.cpp',
  'sheet/sheet.cpp',
  'compare/compare.cpp',
  'ab/ab.cpp',
  'bisect/bisect.cpp',
  'history/history.cpp',
  'compiles/compiles.cpp',
  'speedup/speedup.cpp',
  'xla/reports.cpp', 'xla/sheet.cpp',
  'sql/aggregates.cpp', 'sql/database.cpp', 'sql/sql.cpp',
  'export/clickhouse.cpp', 'export/google.cpp', 'export/pytorch.cpp',
  'page/html.cpp', 'page/page_events.cpp', 'page/page_result.cpp',
  'machine/doctor.cpp', 'machine/profile.cpp',
  'cli/flags.cpp', 'cli/program.cpp',
)

# Files compiled one by one are quickest to rebuild. Compiled as two units they are quickest to build
# from nothing, and the readers are inlined into each other.
one_by_one = get_option('optimization') == '0' and get_option('b_sanitize') == 'none'
analyzer_needs = [runsheet_dep, cli11, simdjson, sqlite, zlib, range_v3]
analyzer_dep = declare_dependency(
  include_directories: '.',
  dependencies: analyzer_needs,
  link_with: static_library('analyzer', analyzer_sources,
    dependencies: analyzer_needs,
    override_options: one_by_one ? [] : ['unity=on', 'unity_size=@0@'.format((analyzer_sources.length() + 1) / 2)],
  ),
)
