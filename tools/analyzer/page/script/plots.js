'use strict';
// The plots with a row for each experiment. One that has nothing to show is null.
/* global choiceText, colour, element, foremostResults, isNull, originText, rowChart, scaled */
/* global section, signedPercent, tone, valueAxis */
/* exported metricOf, having, ratioPlot, distributions, cpuAgainstGpu, shortener, idsOf */

const mostRows = 40;

const metricOf = (result, key) => result.metrics.find(metric => metric.key === key);
const having = (results, key) => results.filter(result => metricOf(result, key));

/** Gives an id without the suite and the axis values that all of `ids` share. */
function shortener(ids) {
    const parts = [...new Set(ids)].map(id => id.split('/'));
    const shared = (part, at) =>
        (part.includes('=') ? parts.length > 1 && parts.every(all => all.includes(part)) :
                              at === 0 &&
                 parts.every(
                     all => all.length > 1 && all[0] === part && !/^\w+=|^\d+$/.test(all[1])));
    const dropped = new Set(parts.length === 0 ? [] : parts[0].filter(shared));
    return id => id.split('/')
                     .filter((part, at) => !dropped.has(part) || (at > 0 && !part.includes('=')))
                     .join('/') ||
        id;
}

const idsOf = rows => rows.map(row => row.id);

/** Those that there is room for, in the order given. */
function rowsAmong(results) {
    const chosen = new Set(foremostResults(results, mostRows));
    return results.filter(result => chosen.has(result));
}

/** For a `rowChart`. */
function labelsOf(results, figureOf = () => '') {
    const short = shortener(idsOf(results));
    return results.map(result => [short(result.id), [
                           figureOf(result), originText(result)
                       ].filter(Boolean).join(', ')]);
}

/** What regressed, then what else surely moved, then the rest, each with its interval. */
function ratioPlot(findings) {
    const rank = row => ({regression: 0, improvement: 1, changed: 1}[row.verdict] ?? 2);
    const all = findings.filter(row => row.ratio > 0 && row.verdict);
    const rows = all.sort(
                        (a, b) => rank(a) - rank(b) ||
                            Math.abs(Math.log(b.ratio)) - Math.abs(Math.log(a.ratio)))
                     .slice(0, mostRows)
                     .sort((a, b) => rank(a) - rank(b) || b.ratio - a.ratio);
    if (rows.length === 0) return '';
    const change = ratio => (ratio - 1) * 100;
    const reach = Math.max(5, ...rows.map(row => Math.abs(change(row.ratio)) * 1.3));
    const least = Math.max(-100, -reach);
    const datasets = rows.flatMap((row, y) => {
        const ink =
            tone({regression: 'bad', improvement: 'good', unsure: 'warn'}[row.verdict] || 'faint');
        const says = `${row.id}: ${scaled(row.old, row.unit)} to ${scaled(row.new, row.unit)}, ${
            row.verdict}`;
        const ends = isNull(row.ratio_low) || isNull(row.ratio_high) ?
            [] :
            [row.ratio_low, row.ratio_high].map(change);
        const data = ends.map(
            end =>
                ({x: Math.min(reach, Math.max(least, end)), y, isCut: end < least || end > reach}));
        return [
            {data: [{x: change(row.ratio), y, says}], backgroundColor: ink, pointRadius: 5}, {
                data,
                showLine: true,
                borderColor: ink,
                backgroundColor: ink,
                borderWidth: 2,
                clip: false,
                pointStyle: 'triangle',
                rotation: [-90, 90],
                pointRadius: data.map(end => end.isCut ? 4 : 0)
            }
        ];
    });
    const short = shortener(idsOf(rows));
    const labels = rows.map(
        row =>
            [short(row.id), row.key === 'per_iter_time_s' ? '' : row.key.replace('per_iter_', '')]);
    const cuts = (all.length > mostRows ?
                      `These are the first ${mostRows} of ${
                          all.length} ratios, with regressions first; the filter finds others.` :
                      '') +
        (datasets.some(line => line.data.some(end => end.isCut)) ?
             ' An arrow marks an interval that goes on past the edge.' :
             '');
    return element(
        'div', {}, cuts && element('p', {}, cuts), rowChart('Old and new', labels, datasets, {
            min: least,
            max: reach,
            ticks: {includeBounds: false, maxRotation: 0, callback: signedPercent},
            grid: {
                color: context => tone(context.tick && context.tick.value === 0 ? 'faint' : 'line')
            },
        }));
}

function distributions(results, key) {
    const all = having(results, key)
                    .filter(
                        result => metricOf(result, key).samples.length > 1 &&
                            metricOf(result, key).value > 0);
    const rows = rowsAmong(all);
    if (rows.length === 0) return null;
    const edge = 50;
    const shareOf = (metric, value) => (value / metric.value - 1) * 100;
    const datasets = rows.flatMap((result, y) => {
        const metric = metricOf(result, key);
        const place = value => Math.max(-edge, Math.min(edge, shareOf(metric, value)));
        // The golden ratio spreads the dots evenly, and the same way each time.
        const data = metric.samples.map((value, at) => ({
                                            x: place(value),
                                            y: y + (at * 0.618 % 1 - 0.5) * 0.4,
                                            says: scaled(value, metric.unit)
                                        }));
        return [
            {
                data,
                backgroundColor: colour(0) + '99',
                borderColor: 'transparent',
                pointRadius: data.map(point => Math.abs(point.x) === edge ? 5 : 2.5),
                pointStyle: data.map(point => Math.abs(point.x) === edge ? 'triangle' : 'circle')
            },
            {
                data: [metric.q1, metric.q3].map(value => ({x: place(value), y})),
                showLine: true,
                borderColor: colour(0) + '33',
                borderWidth: 20,
                pointRadius: 0
            }
        ];
    });
    const labels =
        labelsOf(rows, result => scaled(metricOf(result, key).value, metricOf(result, key).unit));
    return section(
        'samples', 'Samples',
        `Each dot is a sample of ${
            key}, as its distance from the figure beside the name. The band holds the middle half, ` +
            `and a triangle lies past ${edge}%.` + choiceText(all.length, mostRows, 'experiments'),
        rowChart(
            'Samples', labels, datasets,
            {suggestedMin: -2, suggestedMax: 2, ticks: {maxRotation: 0, callback: signedPercent}}));
}

function cpuAgainstGpu(results) {
    const has = (result, key) => having([result], key).length > 0;
    const gpuKey = result => ['per_iter_cuda_busy_time_s', 'per_iter_cuda_time_s'].find(
        key => has(result, key));
    const all =
        results.filter(result => gpuKey(result) && metricOf(result, gpuKey(result)).value > 0);
    const rows = rowsAmong(all);
    if (rows.length === 0) return null;
    const datasets =
        [
            ['Wall', () => 'per_iter_time_s', 'circle'],
            ['GPU', gpuKey, 'rectRot'],
            ['CPU', () => 'per_iter_cpu_time_s', 'rect'],
            ['Operators on the CPU', () => 'per_iter_op_cpu_time_s', 'triangle'],
        ]
            .map(([label, keyOf, shape], at) => ({
                     label,
                     shape,
                     pointStyle: shape,
                     pointRadius: 5,
                     backgroundColor: colour(at),
                     borderColor: colour(at),
                     data: rows.flatMap(
                         (result, y) => having([result], keyOf(result))
                                            .map(each => metricOf(each, keyOf(each)).value)
                                            .map(x => ({
                                                     x,
                                                     y: y + (at - 1) * 0.1,
                                                     says: `${label}: ${scaled(x, 's')}`
                                                 }))),
                 }))
            .filter(each => each.data.length > 0);
    return section(
        'gpu', 'CPU and GPU',
        'Time per iteration. Where GPU time is far below wall time, the GPU waits for the host.' +
            choiceText(all.length, mostRows, 'experiments'),
        rowChart(
            'CPU and GPU', labelsOf(rows), datasets,
            valueAxis(datasets.flatMap(each => each.data.map(point => point.x)), 's')));
}
