'use strict';
// What a result says besides its numbers. A remark is `{tone, text}`.
/* global element, groupBy, hasFailed, report */
/* exported remarksOn, placeRemarks */

/** `failures` are those of its id before it. */
function remarksOn(result, failures) {
    const reasons = groupBy(Object.entries(result.missing), ([, reason]) => reason);
    const failure = (tone, of, when = '') => ({
        tone,
        text:
            `${when}${of.status}: ${of.error}` + (of.output ? `\n\nIt printed:\n${of.output}` : '')
    });
    const shown = failures.slice(-5).reverse();
    return [
        ...(result.status === 'ok' ? [] : [failure(hasFailed(result) ? 'bad' : '', result)]),
        ...result.warnings.map(text => ({tone: 'warn', text: `warning: ${text}`})),
        ...[...reasons].map(
            ([reason, keys]) =>
                ({tone: '', text: `null: ${reason} [${keys.map(([key]) => key).join(', ')}]`})),
        ...shown.map(
            of => failure('', of, `earlier, in run ${of.run_name || report.runs[of.run].name}, `)),
        ...(failures.length > shown.length ?
                [{tone: '', text: `and ${failures.length - shown.length} earlier failures`}] :
                []),
    ];
}

/** Its first line, which opens to show all of it. */
function remarkElement({tone, text}, mark = '') {
    const start = text.split('\n')[0].slice(0, 200);
    if (start === text) return element('p', {class: tone}, mark, text);
    return element(
        'details', {class: tone}, element('summary', {}, mark, start), element('pre', {}, text));
}

/**
 * Takes each row's remarks. One that several rows have becomes one of the numbered `footnotes`.
 * `rows` has the `marks` of those for each row, and the remarks that are its `own`.
 */
function placeRemarks(byRow) {
    const distinct = byRow.map(
        remarks => [...groupBy(remarks, remark => remark.text).values()].map(([first]) => first));
    const shared = [...groupBy(distinct.flat(), remark => remark.text).values()]
                       .filter(alike => alike.length > 1)
                       .map(([first]) => first);
    const numbers = new Map(shared.map((remark, at) => [remark.text, at + 1]));
    const mark = ({tone, text}) =>
        element('small', {class: `badge mark ${tone}`, title: text}, numbers.get(text));
    return {
        footnotes: shared.map(remark => remarkElement(remark, mark(remark))),
        rows: distinct.map(remarks => ({
                               marks: remarks.filter(remark => numbers.has(remark.text)).map(mark),
                               own: remarks.filter(remark => !numbers.has(remark.text))
                                        .map(remark => remarkElement(remark)),
                           })),
    };
}
