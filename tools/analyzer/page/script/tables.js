'use strict';
// The sections that are tables. One that has nothing to show is null.
/* global badge, breakable, byId, dateText, element, groupBy, hasFailed, isNull, keysOf, latest */
/* global metricOf, notesList, origins, originText, pairs, plural, ratioPlot, remarksOf, report */
/* global longText, scaled, section, shortId, sortableTable, withOwnNames, worstFirst */
/* exported comparisonSection, resultsSection, eventSection, runsSection */

/** `hasNote` is true where the filter has found one of the notes. */
function comparisonSection(rows, hasNote) {
    if (rows.length === 0 && !hasNote) return null;
    const plain = name => ({name, value: row => row[name]});
    // Results has the figure of one run, so one of several must not pass for it.
    const amount = side => ({
        ...plain(side),
        show: (value, row) => {
            const runs = pairs.get(row.id)?.[`${side}_runs`];
            return [
                scaled(value, row.unit), element('small', {}, runs > 1 ? `of ${runs} runs` : '')
            ];
        }
    });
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
                    show: (id, row) => [breakable(shortId(id)), longText('small', row.key || '')]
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
            worstFirst(rows)),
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
        longName: key,
        value: result => (metricOf(result, key) || {}).value,
        whyNull: result => Object.hasOwn(result.missing, key) ? result.missing[key] : '',
        show,
        greatest,
    };
}

function nameCell(id, result) {
    const run = origins.get(result).age ? `, in run ${report.runs[result.run].name}` : '';
    return [
        breakable(shortId(id)), element('small', {class: run && 'warn'}, originText(result) + run)
    ];
}

/** Failures come first, and results of older runs last. */
function resultsSection(results) {
    if (results.length === 0) return null;
    const time = result => metricOf(result, result.clock) || {};
    const seconds = value => scaled(value, 's');
    const keys = keysOf(latest).filter(
        key => latest.some(result => result.clock !== key && metricOf(result, key)));
    const columns =
        withOwnNames([
            {name: 'experiment', value: result => result.id, show: nameCell, whole: true},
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
            {name: 'std', value: result => time(result).std, show: seconds},
            {name: 'p95', value: result => time(result).p95, show: seconds},
            {
                name: 'samples',
                value: result => time(result).count,
                show: (count, result) =>
                    count < time(result).taken ? `${count} of ${time(result).taken}` : count
            },
            {name: 'compile_time', value: result => result.compile, show: seconds},
            ...keys.map(
                key => key === 'per_iter_time_s' ? {...keyColumn(key), name: 'wall_time'} :
                                                   keyColumn(key)),
        ])
            .filter(
                (column, at) => at < 3 ||
                    results.some(result => column.value(result) || column.greatest?.(result)));
    const rank = result => hasFailed(result) ? 0 : origins.get(result).age ? 2 : 1;
    return section(
        'results', 'Results',
        'The latest results, as means for one iteration. A peak is the greatest, a percentile is of all samples, and “in 2” means that only two samples had a value. Click a heading to sort.',
        sortableTable(
            'results', columns, [...results].sort((a, b) => rank(a) - rank(b)), remarksOf));
}

function artifactLink(name) {
    const artifact = report.artifacts[name];
    const label = name.slice(0, 18) + '…';
    if (isNull(artifact.text)) {
        const href = './' + artifact.path.split('/').map(encodeURIComponent).join('/');
        return element('a', {href}, label);
    }
    const link = element('button', {class: 'link'}, label);
    link.addEventListener('click', () => {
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
    // When and in which run it happened is the least telling, so that goes last.
    const isLast = column => ['phase', 'time', 'run'].includes(column.name);
    const columns =
        table.columns
            .map((name, n) => ({name, value: row => row[n], show: show(name, table.units[n])}))
            .filter(
                column =>
                    column.name !== 'attempt' && table.rows.some(row => !isNull(column.value(row))))
            .sort((a, b) => isLast(a) - isLast(b));
    const about = table.rows.length < table.total ?
        `The last ${table.rows.length} of ${table.total} events; runsheet sql reads them all.` :
        `${table.total} ${plural(table.total, 'event')}.`;
    const rows = table.rows.filter(row => matches([table.name, ...row]));
    if (rows.length === 0) return null;
    return section(
        `events-${at}`, table.name, about + ' Columns that are always null are left out.',
        sortableTable(`events-${at}`, columns, rows));
}

/** Those that the filter `matches`, and those with one of the experiments `ids`. */
function runsSection(matches, ids) {
    const members = groupBy(report.results, result => result.run);
    const rows = report.runs.map((run, at) => ({...run, results: members.get(at)})).reverse();
    const names =
        [...new Set(report.results.flatMap(result => result.context.map(([name]) => name)))];
    const valuesOf = (run, name) => [...new Set(run.results.flatMap(
        result => result.context.filter(each => each[0] === name).map(each => each[1])))];
    const contexts = new Map(rows.map(
        run => [run, new Map(names.map(name => [name, valuesOf(run, name).join(', ') || null]))]));
    const columns = withOwnNames([
        {name: 'run', value: run => run.name},
        {name: 'began (UTC)', value: run => isNull(run.began) ? null : dateText(run.began)},
        {name: 'experiments', value: run => run.results.length},
        ...names.map(name => ({name, value: run => contexts.get(run).get(name)})),
    ]);
    const chosen = rows.filter(
        run => run.results.some(result => ids.has(result.id)) ||
            matches(columns.map(column => column.value(run))));
    if (chosen.length === 0) return null;
    return section(
        'runs', 'Runs', 'Where and how each run was made.', sortableTable('runs', columns, chosen));
}
