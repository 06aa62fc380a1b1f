'use strict';
// The plots of a key against an axis or against time. One that has nothing to show is null.
/* global badge, breakable, choiceText, dateText, element, foremostResults, groupBy, having, idsOf
 */
/* global isNull, lineChart, metricOf, narrowScreen, notesList, origins, originText, scaled, section
 */
/* global shortened, shortener, signedPercent, sortableTable, valueAxis, worstFirst */
/* exported scaling, runHistory */

const mostFigures = 12;
const mostLines = 16;

const axesText = axes => axes.map(([name, value]) => `${name}=${value}`).join(' ');

const byBenchmark =
    results => [...groupBy(results, result => JSON.stringify([result.suite, result.benchmark]))
                    .values()];

/** The axes on which `members` differ. */
function varyingAxes(members) {
    const axes = groupBy(members.flatMap(result => result.axes), ([name]) => name);
    return [...axes]
        .filter(([, all]) => all.length < members.length || all.some(axis => axis[1] !== all[0][1]))
        .map(([name]) => name);
}

/** A tick at each of `places`, as many as fit. */
const namedAxis = (places, nameOf, title = '') => ({
    afterBuildTicks: axis => {
        axis.ticks = [...new Set(places)].sort((a, b) => a - b).map(value => ({value}));
    },
    ticks: {
        maxTicksLimit: title     ? undefined :
            narrowScreen.matches ? 3 :
                                   5,
        maxRotation: title ? 60 : 0,
        autoSkip: !title,
        callback: nameOf
    },
    title: {display: Boolean(title), text: title},
    bounds: 'data',
    offset: true,
});

/**
 * `plots` holds `{title, lines, x, y}`, where the last two make an axis for some values. Each point
 * of a line has its `result`.
 */
function linesSection(id, title, about, plots, ...more) {
    const resultsOn = points => points.map(point => point.result);
    const suiteOf = plot => [...plot.lines.values()][0][0].result.suite;
    const namesakes = groupBy(plots, plot => plot.title);
    const draw = plot => {
        const chosen = new Set(foremostResults(
            [...plot.lines.keys()], mostLines, name => resultsOn(plot.lines.get(name))));
        const lines = new Map([...plot.lines].filter(([name]) => chosen.has(name)));
        const points = [...lines.values()].flat();
        const name = (namesakes.get(plot.title).length > 1 ? `${suiteOf(plot)}/` : '') + plot.title;
        const cut =
            plot.lines.size > mostLines ? ` (${mostLines} of ${plot.lines.size} lines)` : '';
        return lineChart(
            `${id} of ${name}`, name + cut, lines, plot.x(points.map(point => point.x)),
            plot.y(points.map(point => point.y).filter(value => !isNull(value))));
    };
    const drawn =
        foremostResults(plots, mostFigures, plot => resultsOn([...plot.lines.values()].flat()));
    return section(
        id, title, about + choiceText(plots.length, mostFigures, 'plots'), ...more,
        element('div', {class: 'grid'}, ...drawn.map(draw)));
}

/** A benchmark with no numeric axis is drawn against its axes of names. */
function scaling(results, key) {
    const plots = byBenchmark(having(results, key)).flatMap(members => {
        const varying = varyingAxes(members);
        const valueOn = (result, name) => result.axes.find(axis => axis[0] === name);
        const isNumeric = name =>
            members.every(result => !valueOn(result, name) || valueOn(result, name)[2]);
        return (varying.some(isNumeric) ? varying.filter(isNumeric) : varying).map(name => {
            const drawn = members.filter(result => valueOn(result, name));
            const names = [...new Set(drawn.map(result => valueOn(result, name)[1]))];
            const labels = shortened(names, 16);
            const others = result =>
                axesText(result.axes.filter(axis => axis[0] !== name && varying.includes(axis[0])));
            const pointOf = result => {
                const {value, unit} = metricOf(result, key);
                const place = valueOn(result, name)[1];
                return {
                    x: isNumeric(name) ? Number(place) : names.indexOf(place),
                    y: value,
                    result,
                    isOld: origins.get(result).age !== '',
                    says: `${others(result)} ${name}=${place}: ${scaled(value, unit)} ${
                        originText(result)}`
                };
            };
            return {
                title: `${members[0].benchmark} by ${name}`,
                lines: new Map([...groupBy(drawn, others)].map(
                    ([line, all]) => [line, all.map(pointOf).sort((a, b) => a.x - b.x)])),
                x: values => isNumeric(name) ?
                    {...valueAxis(values, '', name), beginAtZero: false} :
                    namedAxis(values, at => labels[at], name),
                y: values => valueAxis(values, metricOf(members[0], key).unit),
            };
        });
    });
    if (plots.length === 0) return null;
    const hasOld = plots.some(plot => [...plot.lines.values()].flat().some(point => point.isOld));
    return linesSection(
        'scaling', 'Scaling',
        `${key} against each axis.` + (hasOld ? ' A hollow point is from an older run.' : ''),
        plots);
}

function changesTable(changes) {
    if (changes.length === 0) return '';
    const plain = name => ({name, value: row => row[name]});
    const amount = name => ({...plain(name), show: (value, row) => scaled(value, row.unit)});
    const ratio = name => ({...plain(name), show: value => scaled(value, 'ratio')});
    const short = shortener(idsOf(changes));
    const columns = [
        {name: 'experiment', value: row => row.id, show: id => breakable(short(id)), whole: true},
        ratio('ratio'),
        {...plain('verdict'), show: badge},
        ...['key', 'shape', 'commit'].map(plain),
        amount('old'),
        amount('new'),
        ratio('confidence'),
        ...['machine', 'note', 'run'].map(plain),
    ];
    return sortableTable(
        'history', columns.filter(column => changes.some(row => !isNull(column.value(row)))),
        worstFirst(changes));
}

/** On one absolute scale, a change of 10% would not show beside a case 100 times as slow. */
function historyLine(results, key, report, changes) {
    const valueOf = result => (metricOf(result, key) || {value: null}).value;
    const firsts = results.map(valueOf).filter(Boolean).slice(0, results.length < 6 ? 1 : 3);
    const start = firsts.sort((a, b) => a - b)[firsts.length >> 1];
    const unit = metricOf(having(results, key)[0], key).unit;
    const marked = new Set(
        changes.filter(row => row.key === key && row.id === results[0].id).map(row => row.run));
    return results.map(result => ({
                           x: result.run,
                           result,
                           y: isNull(valueOf(result)) ? null :
                               start ? (valueOf(result) - start) / Math.abs(start) * 100 :
                                       0,
                           isMarked: marked.has(report.runs[result.run].name),
                           says: `${result.id} in ${report.runs[result.run].name} ${
                               result.commit}: ${scaled(valueOf(result), unit)}`,
                       }));
}

function runHistory(results, key, report, changes) {
    const commits =
        new Map(results.filter(result => result.commit).map(result => [result.run, result.commit]));
    const nameOf = at =>
        [...(commits.has(at) ? [commits.get(at).slice(0, 10)] : []),
         isNull(report.runs[at].began) ? report.runs[at].name.slice(0, 16) :
                                         dateText(report.runs[at].began, 16).slice(5)];
    const plots =
        byBenchmark(results)
            .map(members => {
                const varying = varyingAxes(members);
                const nameOfLine =
                    result => [axesText(result.axes.filter(axis => varying.includes(axis[0]))),
                               report.machines[result.machine]]
                                  .filter(Boolean)
                                  .join(' on ');
                const lines = [
                    ...groupBy(members, result => JSON.stringify([
                        result.id, report.machines[result.machine]
                    ])).values()
                ].filter(all => all.length > 1 && having(all, key).length > 0);
                return {
                    title: members[0].benchmark,
                    lines: new Map(lines.map(
                        all =>
                            [nameOfLine(all[0]) || all[0].id,
                             historyLine(all, key, report, changes)])),
                    x: values => namedAxis(values, nameOf),
                    y: () =>
                        ({suggestedMin: -5, suggestedMax: 5, ticks: {callback: signedPercent}}),
                };
            })
            .filter(plot => plot.lines.size > 0);
    if (plots.length + changes.length === 0) return null;
    return linesSection(
        'history', 'History',
        `How ${
            key} has changed since each experiment’s first runs. A diamond marks where a step or a creep began, and a gap a run that failed. Times are UTC.`,
        plots, changesTable(changes),
        report.history.status === 0 ? notesList(report.history.notes) : '');
}
