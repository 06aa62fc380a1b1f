'use strict';
// What comes first, where the page has no room for everything.
/* global judgementsOf, metricOf */
/* exported worstFirst, changeOf, noticed, timeOf, foremost, foremostResults, choiceText */

const worsening = ['newly_failing', 'regression'];
const moving = [...worsening, 'improvement', 'changed'];

/** Rows that have a `verdict`, otherwise in the order given. */
function worstFirst(rows) {
    const order = [...worsening, 'still_failing', 'missing', ...moving];
    const rank = row => order.includes(row.verdict) ? order.indexOf(row.verdict) : order.length;
    return [...rows].sort((a, b) => rank(a) - rank(b));
}

/** From 0 to 1, for a share by which something changed. With no verdict, a small one is noise. */
const noticed = share => share >= 0.1 ? Math.tanh(share) : 0;

/** 0 for an experiment that did not change. Any verdict weighs more than a change without one. */
function changeOf(result) {
    return judgementsOf(result.id).reduce((most, row) => {
        const size = row.ratio > 0 ? Math.abs(Math.log(row.ratio)) : 0;
        const weight = worsening.includes(row.verdict) + moving.includes(row.verdict);
        return Math.max(most, weight > 0 ? weight + Math.tanh(size) : noticed(size));
    }, 0);
}

const timeOf = result => metricOf(result, result.clock)?.value || 0;

/**
 * `most` of `items`: those that changed, then the costliest, which have a quarter of the places.
 */
function foremost(items, most, change, cost) {
    const rankedBy = (measure, all) =>
        all.map(item => [item, measure(item)]).sort((a, b) => b[1] - a[1]).map(([item]) => item);
    const changed = rankedBy(change, items.filter(item => change(item) > 0));
    const costly = rankedBy(cost, items);
    const sure = new Set(costly.slice(0, Math.ceil(most / 4)));
    for (const item of [...changed, ...costly]) {
        if (sure.size < most) sure.add(item);
    }
    return [...new Set([...changed, ...costly])].filter(item => sure.has(item));
}

/** The same for items that each stand for some results. */
function foremostResults(items, most, resultsOf = result => [result]) {
    const greatest = measure => item =>
        resultsOf(item).reduce((top, result) => Math.max(top, measure(result)), 0);
    return foremost(items, most, greatest(changeOf), greatest(timeOf));
}

const choiceText = (count, most, what) => count > most ?
    ` These are ${most} of ${count} ${what}: those that changed, and the costliest. ` +
        'The filter finds others.' :
    '';
