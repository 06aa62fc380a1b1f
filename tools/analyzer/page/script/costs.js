'use strict';
// Where each experiment's cost lies: its kernels, operators and functions in order.
/* global changeOf, choiceText, element, flameGraphs, foremost, idsOf, noticed, oldCostsOf */
/* global longText, originText, scaled, section, shortener, signedPercent, sortableTable */
/* exported timeTotals, functionTotals, partNamesOf */

const mostBreakdowns = 8;

const sumOf = parts => parts.reduce((sum, [, cost]) => sum + cost, 0);
const nameColumn = name =>
    ({name, value: text => text, show: text => longText('span', text), whole: true});
const shareText = share => `${(share * 100).toFixed(1)}%`;

/** `namesIn(name)` gives the names that a part counts towards. */
function totalsOf(parts, namesIn) {
    const totals = new Map();
    for (const [name, cost] of parts) {
        for (const counted of namesIn(name)) totals.set(counted, (totals.get(counted) || 0) + cost);
    }
    return totals;
}

const isStack = kind => kind.endsWith('stacks');

/** A result's parts of one kind, and those of the old result if they can be compared. */
function sidesOf(result, kind) {
    const old = oldCostsOf(result);
    const isAlike = old && (!isStack(kind) || old.stack_unit === result.costs.stack_unit);
    return [result.costs[kind], isAlike ? old[kind] : []];
}

/** What each kernel, operator or function costs by itself. */
const ownCosts = (parts, kind) =>
    totalsOf(parts, name => isStack(kind) ? name.split(';').slice(-1) : [name]);

/** Of all its kernels, operators and functions, old and new. */
const partNamesOf =
    result => [...new Set(['kernels', 'operators', 'stacks', 'first_call_stacks'].flatMap(
        kind => sidesOf(result, kind).flat().flatMap(([name]) => isStack(kind) ? name.split(';') : [
            name
        ])))];

/** Every name of either side, with the costliest in the new one first. */
const ranked = (newer, older) => [...new Set([...newer.keys(), ...older.keys()])].sort(
    (a, b) => (newer.get(b) || 0) - (newer.get(a) || 0));

/** By how much of the old whole the parts rose and fell. */
function shareMoved(result, kind) {
    const [parts, old] = sidesOf(result, kind);
    if (old.length === 0) return 0;
    const [newer, older] = [parts, old].map(side => ownCosts(side, kind));
    const moved = name => Math.abs((newer.get(name) || 0) - (older.get(name) || 0));
    return ranked(newer, older).reduce((sum, name) => sum + moved(name), 0) / sumOf(old);
}

/**
 * A block for each of the foremost results that have parts of this kind. `draw(result, choose)`
 * fills it, where `choose(names)` gives those that the filter asks for.
 */
function costSection(kind, title, about, results, namesFor, draw) {
    const all = results.filter(result => result.costs[kind].length > 0);
    if (all.length === 0) return null;
    const short = shortener(idsOf(all));
    const blocks =
        foremost(
            all, mostBreakdowns, result => changeOf(result) + noticed(shareMoved(result, kind)),
            result => sumOf(result.costs[kind]))
            .map(
                result => element(
                    'article', {},
                    element('h3', {}, short(result.id), element('small', {}, originText(result))),
                    ...draw(result, names => namesFor(result, names))));
    return section(
        kind, title, about + choiceText(all.length, mostBreakdowns, 'experiments'), ...blocks);
}

function timeTotals(noun, title, measure, results, namesFor) {
    const kind = noun + 's';
    const about = measure + ' in one iteration, as the mean of the samples.';
    return costSection(kind, title, about, results, namesFor, (result, choose) => {
        const [parts, old] = sidesOf(result, kind);
        const [newer, older] = [parts, old].map(side => ownCosts(side, kind));
        const whole = sumOf(parts);
        const seconds = value => scaled(value, 's');
        const columns = [
            nameColumn(noun),
            {name: 'time', value: name => newer.get(name) || 0, show: seconds},
            {name: 'share', value: name => (newer.get(name) || 0) / whole, show: shareText},
            ...(old.length > 0 ?
                    [{name: 'old time', value: name => older.get(name) || 0, show: seconds}] :
                    []),
        ];
        return [sortableTable(kind, columns, choose(ranked(newer, older)), undefined, 10)];
    });
}

/** Each chain of calls as `[its names, cost]`, from the short form in which the page is told. */
function chainsOf(parts) {
    let names = [];
    return parts.map(([rest, cost, shared]) => {
        names = [...names.slice(0, shared), ...rest.split(';')];
        return [names, cost];
    });
}

function functionTotals(kind, title, subject, results, namesFor) {
    const about =
        `Each function of ${
            subject} stands above those that it calls, as wide as its cost with theirs. Click one to widen it.` +
        (results.some(result => sidesOf(result, kind)[1].length > 0) ?
             ' Old and new share one scale; red has grown, and green has shrunk. A change is a share of the old whole.' :
             '');
    return costSection(kind, title, about, results, namesFor, (result, choose) => {
        const [parts, old] = sidesOf(result, kind);
        const [newer, older] = [parts, old].map(side => ownCosts(side, kind));
        const sides = (old.length > 0 ? [old, parts] : [parts]).map(chainsOf);
        const inclusive = totalsOf(sides.at(-1), names => new Set(names));
        for (const name of inclusive.keys()) newer.set(name, newer.get(name) || 0);
        const [whole, oldWhole] = [parts, old].map(sumOf);
        const unit = result.costs.stack_unit;
        const own = (name, side) =>
            ({name, value: each => side.get(each) || 0, show: value => scaled(value, '')});
        const ifOld = column => old.length > 0 ? [column] : [];
        const columns = [
            nameColumn('function'),
            {name: 'own', value: name => (newer.get(name) || 0) / whole, show: shareText},
            {
                name: 'with its calls',
                value: name => (inclusive.get(name) || 0) / whole,
                show: shareText
            },
            ...ifOld({
                name: 'change of own',
                value: name => ((newer.get(name) || 0) - (older.get(name) || 0)) / oldWhole * 100,
                show: signedPercent
            }),
            own(unit, newer),
            ...ifOld(own(`old ${unit}`, older)),
        ];
        return [
            flameGraphs(sides, unit),
            sortableTable(kind, columns, choose(ranked(newer, older)), undefined, 6)
        ];
    });
}
