'use strict';
// Parts of the page. Every string becomes a text node, so that no name can be taken for markup.
/* global changeView, isNull, placeRemarks, shortened, viewOf */
/* exported element, badge, breakable, longText, section, sortableTable, notesList, withOwnNames */

function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
}

/** An id that a narrow screen breaks after a slash, rather than within a number. */
const breakable = id => element(
    'span', {class: 'id'}, ...id.split(/(?<=\/)/).flatMap(part => [part, element('wbr', {})]));

/** A kernel's name or a key's label can fill a screen, so a few lines show until it is clicked. */
function longText(tag, text) {
    const shown = element(tag, {class: 'long cut'}, text);
    shown.addEventListener('click', () => shown.classList.remove('cut'));
    return shown;
}

function badge(word) {
    const tone = /^(regression|newly_failing|still_failing|error|crashed|timeout)$/.test(word) ?
        'bad' :
        /^(improvement|fixed|ok)$/.test(word)                  ? 'good' :
        /^(unsure|missing|not_comparable|no_data)$/.test(word) ? 'warn' :
                                                                 '';
    return element('span', {class: 'badge ' + tone}, word.replace('_', ' '));
}

const section = (id, title, about, ...children) => element(
    'section', {id, tabindex: -1}, element('h2', {}, title), element('p', {}, about), ...children);

const notesList = notes => element(
    'ul', {},
    ...notes.map(note => element('li', {class: note.startsWith('warning') ? 'warn' : ''}, note)));

/** A column whose name an earlier one has gets its `longName`, or else a number. */
function withOwnNames(columns) {
    const taken = new Set();
    return columns.map(column => {
        const {longName = column.name} = column;
        let name = taken.has(column.name) ? longName : column.name;
        for (let number = 2; taken.has(name); ++number) name = `${longName} (${number})`;
        taken.add(name);
        return {...column, name};
    });
}

/**
 * A column is `{name, value(row), show(value, row)?, whyNull(row)?, whole?}`, where `show` gives
 * one node or text, or a list of them. A long text is cut unless it is `whole`. Nulls sort last
 * either way. What `remarksOf(row)` gives goes below that row, or below the table if rows share it.
 */
function sortableTable(id, columns, rows, remarksOf = () => [], firstRows = 30) {
    const footnotes = element('div', {class: 'footnotes'});
    const body = element('tbody', {});
    const more = element('button', {class: 'more'});
    const collator = new Intl.Collator('en', {numeric: true});
    const kinds = columns.map(
        column => rows.some(row => typeof column.value(row) === 'number') ? 'number' :
            column.whole                                                  ? 'whole' :
                                                                            '');
    const headings = shortened(columns.map(column => column.name), 48)
                         .map(
                             (name, at) => element(
                                 'th', {class: kinds[at], title: columns[at].name},
                                 element('button', {}, name)));
    let limit = firstRows;

    const cell = (row, column, at, marks) => {
        const value = column.value(row);
        const [shown, ...rest] = [
            isNull(value)   ? '–' :
                column.show ? column.show(value, row) :
                              String(value)
        ].flat();
        const title = !isNull(value) ? value : column.whyNull ? column.whyNull(row) : '';
        return element(
            'td', {class: kinds[at], title}, element('div', {}, shown, ...marks, ...rest));
    };
    const linesOf = (row, {marks, own}) => {
        const line = element(
            'tr', {}, ...columns.map((column, at) => cell(row, column, at, at === 0 ? marks : [])));
        if (own.length === 0) return [line];
        const below = element('td', {colspan: columns.length}, element('div', {}, ...own));
        return [line, element('tr', {class: 'remarks'}, below)];
    };
    const draw = () => {
        const chosen = viewOf('sort-' + id);
        const order = {name: chosen.slice(1), sign: chosen.startsWith('-') ? -1 : 1};
        const by = columns.find(column => column.name === order.name);
        const sorted = !by ? rows : [...rows].sort((one, other) => {
            const [a, b] = [by.value(one), by.value(other)];
            if (isNull(a) || isNull(b)) return isNull(a) - isNull(b);
            return order.sign *
                (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(a, b));
        });
        headings.forEach(
            (heading, at) => heading.setAttribute(
                'aria-sort',
                columns[at] !== by ? 'none' :
                    order.sign > 0 ? 'ascending' :
                                     'descending'));
        const shown = sorted.slice(0, limit);
        const remarks = placeRemarks(shown.map(remarksOf));
        body.replaceChildren(...shown.flatMap((row, at) => linesOf(row, remarks.rows[at])));
        footnotes.replaceChildren(...remarks.footnotes);
        more.hidden = rows.length <= limit;
        more.textContent = `Show more: ${limit} of ${rows.length} rows are shown`;
    };
    headings.forEach((heading, at) => heading.addEventListener('click', () => {
        const sign = heading.getAttribute('aria-sort') === 'ascending' ? '-' : '.';
        changeView('sort-' + id, sign + columns[at].name);
        draw();
    }));
    more.addEventListener('click', () => {
        limit *= 5;
        draw();
    });
    draw();
    return element(
        'div', {},
        element(
            'div', {class: 'scroll'},
            element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body)),
        footnotes, more);
}
