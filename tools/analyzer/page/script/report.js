'use strict';
// Lays the report out, and does so again when the view changes.
/* global addressWith, changeView, comparisonSection, cpuAgainstGpu, dateText, distributions */
/* global drawCharts, element, eventSection, filterTest, functionTotals, groupBy, idsOf, isNull */
/* global timeTotals, plural, resultsSection, runHistory, runsSection, scaled, scaling */
/* global compilesSection, shortener, viewOf */
/* exported shortId */

const byId = id => document.getElementById(id);
const report = JSON.parse(byId('data').textContent);
const latest = report.results.filter(result => result.latest);
const shortId = shortener(idsOf(latest));
const keysOf =
    results => [...new Set(results.flatMap(result => result.metrics.map(metric => metric.key)))];
const hasFailed = result => result.status !== 'ok' && result.status !== 'skipped';

const rowsOf = table => table.rows.map(
    (row, at) => ({
        ...Object.fromEntries(table.columns.map((name, column) => [name, row[column]])),
        unit: table.row_units[at],
    }));
const findings = report.comparison ? rowsOf(report.comparison) : [];
const changes = rowsOf(report.history);

function fillHeader() {
    const suites = [...new Set(latest.map(result => result.suite).filter(Boolean))];
    document.title = byId('title').textContent =
        report.title || suites.slice(0, 4).join(', ') || 'Results';
    const context = groupBy(latest.flatMap(result => result.context), ([name]) => name);
    const facts = ['cpu', 'gpu', 'compiler', 'build_type', 'commit']
                      .filter(name => context.has(name))
                      .map(name => (name === 'commit' ? 'commit ' : '') + [
                          ...new Set(context.get(name).map(([, value]) => value))
                      ].slice(0, 3).join(' / '));
    const began = report.runs.length > 0 ? report.runs[report.runs.length - 1].began : null;
    byId('subtitle').textContent =
        [...(isNull(began) ? [] : [dateText(began, 16) + ' UTC']), ...facts].join(' · ');

    const tile = (figure, words, tone = '') =>
        byId('tiles').append(element('div', {class: tone}, element('b', {}, figure), words));
    const failed = latest.filter(hasFailed).length;
    if (latest.length === 0) return;
    tile(latest.length, plural(latest.length, 'experiment'));
    tile(failed, 'failed', failed > 0 ? 'bad' : '');
    tile(report.runs.length, plural(report.runs.length, 'run'));
    const worsened =
        changes.filter(row => ['regression', 'newly_failing'].includes(row.verdict)).length;
    if (worsened > 0) tile(worsened, `${plural(worsened, 'regression')} in the history`, 'warn');
    if (!report.comparison || report.comparison.status === 2) return;
    if (report.comparison.status === 3) tile('Inconclusive', 'old against new', 'warn');
    for (const [verdict, tone] of [['regression', 'bad'], ['improvement', 'good']]) {
        const count = findings.filter(row => row.verdict === verdict).length;
        tile(count, plural(count, verdict), count > 0 ? tone : '');
    }
    const counted = (...verdicts) => findings.filter(row => verdicts.includes(row.verdict)).length;
    if (counted('newly_failing') > 0) tile(counted('newly_failing'), 'newly failing', 'bad');
    if (counted('changed') > 0) tile(counted('changed'), 'changed');
    if (counted('unsure') > 0) tile(counted('unsure'), 'unsure');
    if (counted('not_comparable', 'missing') > 0)
        tile(counted('not_comparable', 'missing'), 'not judged');
    // A ratio that noise could explain is no headline.
    const mean = findings.find(row => !row.verdict && row.key === 'per_iter_time_s');
    if (mean && !isNull(mean.ratio_low) && (mean.ratio_low > 1 || mean.ratio_high < 1)) {
        tile(
            scaled(mean.ratio, 'ratio') + '×',
            `time, new over old (${scaled(mean.ratio_low, 'ratio')} to ${
                scaled(mean.ratio_high, 'ratio')})`);
    }
}

/**
 * Gives what the filter looks at for an id: its status, its verdicts, and its errors and warnings.
 */
function wordsById() {
    const words = groupBy(
        [
            ...latest.map(
                result =>
                    [result.id, result.status, hasFailed(result) ? 'failed' : '', result.error,
                     ...result.warnings]),
            ...[...findings, ...changes].map(
                row => [row.id, row.verdict || '', row.shape || '', row.commit || '']),
        ],
        ([id]) => id);
    return id => [id, ...(words.get(id) || []).flat()];
}
const wordsOf = wordsById();

function layOut() {
    const keys = keysOf(latest);
    const key = [viewOf('key'), ...latest.map(result => result.clock), ...keys].find(
        name => keys.includes(name));
    byId('key').value = key;
    if (byId('filter').value !== viewOf('filter')) byId('filter').value = viewOf('filter');

    const matches = filterTest(viewOf('filter'));
    const ids = new Set(
        [...new Set(idsOf([...report.results, ...findings]))].filter(id => matches(wordsOf(id))));
    const chosen = rows => rows.filter(row => ids.has(row.id));
    const shown = chosen(latest);
    const oldCosts = report.comparison ? report.comparison.old_costs : {};
    const sections = [
        resultsSection(shown),
        comparisonSection(chosen(findings)),
        functionTotals(shown, oldCosts),
        timeTotals('kernel', 'Kernels', 'GPU time', shown, oldCosts),
        timeTotals('operator', 'Operators', 'Own CPU time', shown, oldCosts),
        compilesSection(report.compiles, matches),
        distributions(shown, key),
        scaling(shown, key),
        runHistory(chosen(report.results), key, report, chosen(changes)),
        cpuAgainstGpu(shown),
        ...report.events.map((table, at) => eventSection(table, at, matches)),
    ].filter(Boolean);
    byId('no-match').hidden = sections.length > 0 || viewOf('filter') === '';
    if (byId('no-match').hidden) sections.push(...[runsSection()].filter(Boolean));
    document.querySelector('main').replaceChildren(...sections);
    byId('links').replaceChildren(...sections.map(part => {
        const link = element('a', {href: addressWith('at', part.id)}, part.firstChild.textContent);
        link.addEventListener('click', event => {
            event.preventDefault();
            changeView('at', part.id);
            part.scrollIntoView();
        });
        return link;
    }));
    drawCharts();
}

function followAddress() {
    layOut();
    byId(viewOf('at'))?.scrollIntoView();
}

fillHeader();
byId('key').append(...keysOf(latest).map(key => new Option(key, key)));
byId('key-choice').hidden = byId('key').length === 0;
byId('key').addEventListener('change', () => {
    changeView('key', byId('key').value);
    layOut();
});
byId('filter').addEventListener('input', () => {
    changeView('filter', byId('filter').value, Boolean(viewOf('filter')));
    layOut();
});
window.addEventListener('hashchange', followAddress);
window.matchMedia('(prefers-color-scheme: dark)').addEventListener('change', layOut);
followAddress();
