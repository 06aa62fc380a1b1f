'use strict';
// The sections that are tables. One that has nothing to show is null.
/* global badge, breakable, byId, dateText, element, groupBy, hasFailed, isNull, keysOf, latest */
/* global metricOf, notesList, plural, ratioPlot, report, scaled, section, shortId, sortableTable */
/* exported comparisonSection, resultsSection, eventSection, runsSection */

function comparisonSection(rows) {
    if (rows.length === 0) return null;
    const plain = name => ({name, value: row => row[name]});
    const amount = name => ({...plain(name), show: (value, row) => scaled(value, row.unit)});
    return section(
        'comparison', 'Old and new',
        'The change from old to new, with its interval. Red is a regression, green an improvement, amber unsure, and grey unchanged.',
        ratioPlot(rows),
        sortableTable(
            'comparison',
            [
                {
                    name: 'experiment',
                    value: row => row.id,
                    whole: true,
                    show: (id, row) => element(
                        'span', {}, breakable(shortId(id)), element('small', {}, row.key || ''))
                },
                {...plain('ratio'), show: value => scaled(value, 'ratio')},
                {...plain('verdict'), show: badge},
                amount('old'),
                amount('new'),
                {
                    name: 'interval',
                    value: row => row.ratio_low,
                    show: (low, row) =>
                        `${scaled(low, 'ratio')} to ${scaled(row.ratio_high, 'ratio')}`
                },
                {...plain('note'), whole: true},
            ],
            rows),
        notesList(report.comparison.notes));
}

function keyColumn(key) {
    const greatest = result => metricOf(result, key)?.samples?.at(-1);
    const show = (value, result) => {
        const {unit, count, taken} = metricOf(result, key);
        return scaled(value, unit) +
            (value === 0 && greatest(result) ? `, up to ${scaled(greatest(result), unit)}` : '') +
            (count < taken ? ` in ${count}` : '');
    };
    return {
        name: key.replace(/^per_iter_/, '').replace(/_time_s$|^time_s$/, word => word.slice(0, -2)),
        value: result => (metricOf(result, key) || {}).value,
        whyNull: result => Object.hasOwn(result.missing, key) ? result.missing[key] : '',
        show,
        greatest,
    };
}

/** Its first line, which opens to show all of it. */
function remark(tone, text, output = '') {
    const [start] = text.split('\n');
    if (start === text && text.length <= 200 && !output) return element('p', {class: tone}, text);
    return element(
        'details', {class: tone}, element('summary', {}, start.slice(0, 200)),
        element('pre', {}, text + (output ? `\n\nIt printed:\n${output}` : '')));
}

/** What a result says besides its numbers. `failures` are those of its id before it. */
function remarksOn(result, failures) {
    const reasons = groupBy(Object.entries(result.missing), ([, reason]) => reason);
    const failure = (tone, of, when = '') =>
        remark(tone, `${when}${of.status}: ${of.error}`, of.output);
    const shown = failures.slice(-5).reverse();
    return [
        ...(result.status === 'ok' ? [] : [failure(hasFailed(result) ? 'bad' : '', result)]),
        ...result.warnings.map(text => remark('warn', `warning: ${text}`)),
        ...[...reasons].map(
            ([reason, keys]) =>
                remark('', `null: ${reason} [${keys.map(([key]) => key).join(', ')}]`)),
        ...shown.map(
            of => failure('', of, `earlier, in run ${of.run_name || report.runs[of.run].name}, `)),
        ...(failures.length > shown.length ?
                [remark('', `and ${failures.length - shown.length} earlier failures`)] :
                []),
    ];
}

function resultsSection(results) {
    if (results.length === 0) return null;
    const time = result => metricOf(result, result.clock) || {};
    const seconds = value => scaled(value, 's');
    const columns = [
        {name: 'std', value: result => time(result).std, show: seconds},
        {name: 'p95', value: result => time(result).p95, show: seconds},
        {
            name: 'samples',
            value: result => time(result).count,
            show: (count, result) =>
                count < time(result).taken ? `${count} of ${time(result).taken}` : count
        },
        ...keysOf(latest)
            .filter(key => latest.some(result => result.clock !== key && metricOf(result, key)))
            .map(
                key => key === 'per_iter_time_s' ? {...keyColumn(key), name: 'wall_time'} :
                                                   keyColumn(key)),
        {name: 'compile_time', value: result => result.compile, show: seconds},
    ].filter(column => results.some(result => column.value(result) || column.greatest?.(result)));
    const earlier = groupBy(
        [
            ...report.results.filter(result => !result.latest && hasFailed(result)),
            ...report.retried
        ],
        result => result.id);
    return section(
        'results', 'Results',
        'The latest results, as means for one iteration. A peak is the greatest, a percentile is of all samples, and “in 2” means that only two samples had a value. Click a heading to sort.',
        sortableTable(
            'results',
            [
                {
                    name: 'experiment',
                    value: result => result.id,
                    show: id => breakable(shortId(id)),
                    whole: true
                },
                {
                    name: 'time',
                    value: result => time(result).value,
                    show: (value, result) => keyColumn(result.clock).show(value, result)
                },
                {
                    name: 'status',
                    value: result => result.status,
                    show: (word, result) =>
                        badge(word === 'ok' && result.metrics.length === 0 ? 'no_data' : word)
                },
                ...columns
            ],
            results, result => remarksOn(result, earlier.get(result.id) || [])));
}

function artifactLink(name) {
    const artifact = report.artifacts[name];
    const href = './' + artifact.path.split('/').map(encodeURIComponent).join('/');
    const link = element('a', {href}, name.slice(0, 18) + '…');
    if (isNull(artifact.text)) return link;
    link.addEventListener('click', event => {
        event.preventDefault();
        byId('artifact').querySelector('b').textContent = name;
        byId('artifact').querySelector('pre').textContent = artifact.text;
        byId('artifact').showModal();
    });
    return link;
}

function eventSection(table, at, matches) {
    const show = (name, unit) => value =>
        typeof value === 'string' && Object.prototype.hasOwnProperty.call(report.artifacts, value) ?
        artifactLink(value) :
        typeof value !== 'number' ? String(value) :
        name === 'time'           ? dateText(value, 23) :
        unit && unit !== '/s'     ? scaled(value, unit) :
                                    String(value);
    // What names the run is the least telling, so it goes last.
    const columns =
        table.columns
            .map((name, n) => ({name, value: row => row[n], show: show(name, table.units[n])}))
            .filter(
                column =>
                    column.name !== 'attempt' && table.rows.some(row => !isNull(column.value(row))))
            .sort((a, b) => (a.name === 'run') - (b.name === 'run'));
    const about = table.rows.length < table.total ?
        `The last ${table.rows.length} of ${table.total} events; runsheet sql reads them all.` :
        `${table.total} ${plural(table.total, 'event')}.`;
    const rows = table.rows.filter(matches);
    if (rows.length === 0) return null;
    return section(
        `events-${at}`, table.name, about + ' Columns that are always null are left out.',
        sortableTable(`events-${at}`, columns, rows));
}

function runsSection() {
    if (report.runs.length === 0) return null;
    const members = groupBy(report.results, result => result.run);
    const rows = report.runs.map((run, at) => ({...run, results: members.get(at)})).reverse();
    const names =
        [...new Set(report.results.flatMap(result => result.context.map(([name]) => name)))];
    const valuesOf = (run, name) => [...new Set(run.results.flatMap(
        result => result.context.filter(each => each[0] === name).map(each => each[1])))];
    const contexts = new Map(rows.map(
        run => [run, new Map(names.map(name => [name, valuesOf(run, name).join(', ') || null]))]));
    return section(
        'runs', 'Runs', 'Where and how each run was made.',
        sortableTable(
            'runs',
            [
                {name: 'run', value: run => run.name},
                {name: 'began (UTC)', value: run => run.began, show: value => dateText(value)},
                {name: 'experiments', value: run => run.results.length},
                ...names.map(name => ({name, value: run => contexts.get(run).get(name)})),
            ],
            rows));
}
