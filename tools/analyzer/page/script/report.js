'use strict';
// Lays the report out, and does so again when the view changes.
/* global changeView, comparisonSection, compilesSection, cpuAgainstGpu, dateText, distributions */
/* global drawCharts, element, eventSection, filterTest, followScrolling, functionTotals */
/* global goToSection, groupBy, idsOf, isNull, linkSections, narrowScreen, originsOf, originText */
/* global partNamesOf, plural, remarksOn, resultsSection, runHistory, runsSection, scaled, scaling
 */
/* global newestOf, shortener, timeTotals, viewOf */
/* exported shortId, oldCostsOf */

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
const origins = originsOf(latest, report.runs);

const pairs = new Map((report.comparison?.pairs ?? []).map(pair => [pair.id, pair]));
const oldCosts = new Map([...pairs.values()].map(pair => [pair.identity, pair.old_costs]));
const oldCostsOf = result => oldCosts.get(result.identity);

// Where experiments share an id, the comparison's rows have more than the id.
const idsByIdentity = new Map(latest.map(result => [result.identity, result.id]));
const subjectOf = row => idsByIdentity.get(pairs.get(row.id)?.identity) ?? row.id;
const judgements = groupBy([...findings, ...changes], subjectOf);
const judgementsOf = id => judgements.get(id) || [];

const earlierFailures = groupBy(
    [...report.results.filter(result => !result.latest && hasFailed(result)), ...report.retried],
    result => result.id);
const remarksOf = result => remarksOn(result, earlierFailures.get(result.id) || []);

function fillHeader() {
    const suites = [...new Set(latest.map(result => result.suite).filter(Boolean))];
    document.title = byId('title').textContent =
        report.title || suites.slice(0, 4).join(', ') || 'Results';
    const current = latest.filter(result => !origins.get(result).age);
    const context = groupBy(current.flatMap(result => result.context), ([name]) => name);
    // With no compiler, the build type is that of another tool's library.
    const build = context.has('compiler') ? ['compiler', 'build_type'] : [];
    const facts = ['host', 'cpu', 'gpu', ...build, 'commit']
                      .filter(name => context.has(name))
                      .map(name => (name === 'commit' ? 'commit ' : '') + [
                          ...new Set(context.get(name).map(([, value]) => value))
                      ].slice(0, 3).join(' / '));
    const began = newestOf(report.runs);
    byId('subtitle').textContent =
        [...(began ? [dateText(began, 16) + ' UTC'] : []), ...facts].join(' · ');

    const tile = (figure, words, tone = '') =>
        byId('tiles').append(element('div', {class: tone}, element('b', {}, figure), words));
    const failed = latest.filter(hasFailed).length;
    if (latest.length === 0) return;
    tile(latest.length, plural(latest.length, 'experiment'));
    tile(failed, 'failed', failed > 0 ? 'bad' : '');
    if (current.length < latest.length)
        tile(latest.length - current.length, 'only in older runs', 'warn');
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

/** For each id, the texts that the page shows of it: its `own`, and the names of its `parts`. */
function wordsById() {
    const results = groupBy(latest, result => result.id);
    const ofResult = result =>
        [result.status, hasFailed(result) ? 'failed' : '', originText(result),
         origins.get(result).age && report.runs[result.run].name,
         ...remarksOf(result).map(remark => remark.text)];
    const ofRow = row => Object.values(row).filter(value => typeof value === 'string');
    return new Map([...new Set([...idsOf(report.results), ...judgements.keys()])].map(id => {
        const its = results.get(id) || [];
        const own = [id, ...its.flatMap(ofResult), ...judgementsOf(id).flatMap(ofRow)];
        return [id, {own, parts: its.flatMap(partNamesOf)}];
    }));
}
const words = wordsById();

function layOut() {
    const keys = keysOf(latest);
    const key = [viewOf('key'), ...latest.map(result => result.clock), ...keys].find(
        name => keys.includes(name));
    byId('key').value = key;
    if (byId('filter').value !== viewOf('filter')) byId('filter').value = viewOf('filter');

    const matches = filterTest(viewOf('filter'));
    const ids = new Set(
        [...words].filter(([, {own, parts}]) => matches(own.concat(parts))).map(([id]) => id));
    const chosen = rows => rows.filter(row => ids.has(subjectOf(row)));
    const shown = chosen(latest);
    const matchesIn = (texts, id) => matches(texts.concat(words.get(id)?.own ?? []));
    // An experiment that was found by a part of another kind keeps all of these.
    const namesFor = (result, names) => {
        const found = names.filter(name => matchesIn([name], result.id));
        return found.length > 0 ? found : names;
    };
    const sections = [
        resultsSection(shown),
        comparisonSection(
            chosen(findings), findings.length > 0 && matches(report.comparison.notes)),
        functionTotals('stacks', 'Functions', 'an iteration', shown, namesFor),
        functionTotals('first_call_stacks', 'First call', 'the first call', shown, namesFor),
        timeTotals('kernel', 'Kernels', 'GPU time', shown, namesFor),
        timeTotals('operator', 'Operators', 'Own CPU time', shown, namesFor),
        compilesSection(report.compiles, matchesIn),
        distributions(shown, key),
        scaling(shown, key),
        runHistory(chosen(report.results), key, report, chosen(changes)),
        cpuAgainstGpu(shown),
        ...report.events.map((table, at) => eventSection(table, at, matches)),
        runsSection(matches, ids),
    ].filter(Boolean);
    byId('no-match').hidden = sections.length > 0 || viewOf('filter') === '';
    const focused = document.activeElement?.closest('main > section');
    document.querySelector('main').replaceChildren(...sections);
    sections.find(part => part.id === focused?.id)?.focus({preventScroll: true});
    linkSections();
    drawCharts();
}

function followAddress() {
    layOut();
    goToSection();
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
window.addEventListener('viewchange', linkSections);
window.addEventListener('scroll', followScrolling);
narrowScreen.addEventListener('change', layOut);
window.matchMedia('(prefers-color-scheme: dark)').addEventListener('change', layOut);
followAddress();
