'use strict';
// Numbers and dates as people read them.
/* exported scaled, dateText, durationText, shortened, groupBy, isNull, plural, signedPercent */

const isNull = value => value === null || value === undefined;

/** Such as `24.1 µs`, `64 KiB` or `1.2M`. Whole numbers under a million stay exact. */
function scaled(value, unit) {
    if (isNull(value)) return '–';
    const inSteps = (number, step, names) => {
        let at = 0;
        for (; at + 1 < names.length && Math.abs(number) >= step - 0.5; ++at) number /= step;
        return Number(number.toPrecision(Math.abs(number) >= 1000 ? 4 : 3)) + names[at];
    };
    if (unit === 'ratio') return value > 0 && value < 0.1 ? value.toPrecision(3) : value.toFixed(3);
    if (unit === 's')
        return value === 0 ? '0' : inSteps(value * 1e9, 1000, [' ns', ' µs', ' ms', ' s']);
    if (/^bytes(\/|$)/.test(unit))
        return inSteps(value, 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB']) + unit.slice(5);
    const exact = Number.isInteger(value) && Math.abs(value) < 1e6;
    return (exact ? String(value) : inSteps(value, 1000, ['', 'k', 'M', 'G', 'T'])) +
        (unit ? ' ' + unit : '');
}

/** In UTC, to `length` characters of `2026-12-25 07:39:00.123`. */
function dateText(seconds, length = 19) {
    const date = new Date(seconds * 1000);
    return isNull(seconds) || isNaN(date) ? '–' :
                                            date.toISOString().replace('T', ' ').slice(0, length);
}

const plural = (count, word) => `${word}${count === 1 ? '' : 's'}`;
const signedPercent = value => `${value > 0 ? '+' : ''}${Number(value.toFixed(1))}%`;

/** Such as `9 days`, for at least a second. */
function durationText(seconds) {
    const [unit, size] = [['day', 86400], ['hour', 3600], ['minute', 60], ['second', 1]].find(
        ([, least]) => seconds >= least);
    const count = Math.round(seconds / size);
    return `${count} ${plural(count, unit)}`;
}

/** Each text in about `most` characters. Texts that differ still do. */
function shortened(texts, most) {
    const ends = (text, size) =>
        text.length <= size ? text : text.slice(0, size / 2) + '…' + text.slice(1 - size / 2);
    const cuts = texts.map(text => ends(text, most));
    for (const alike of groupBy(texts.keys(), at => cuts[at]).values()) {
        const [first] = alike.map(at => texts[at]);
        if (alike.every(at => texts[at] === first)) continue;
        let same = 0;
        while (alike.every(at => texts[at][same] === first[same])) ++same;
        const from = Math.max(0, same - 3);
        for (const at of alike)
            cuts[at] =
                first.slice(0, Math.min(from, 4)) + '…' + ends(texts[at].slice(from), most - 5);
        if (new Set(alike.map(at => cuts[at])).size < alike.length)
            alike.forEach((at, number) => cuts[at] += ` #${number + 1}`);
    }
    return cuts;
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}
