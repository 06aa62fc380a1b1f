'use strict';
// What `runsheet compiles` says, as a table for each topic.
/* global element, groupBy, isNull, longText, notesList, scaled, section, shortener, sortableTable
 */
/* exported compilesSection */

const compileTopics = {
    frame: 'Frames, by compile time',
    failed_guard: 'Recompiles, by the guard that failed',
    graph_break: 'Graph breaks, by site',
    failure: 'Compiles that failed',
    phase: 'Each phase\'s own time',
    cache: 'What each cache saved or cost',
    graphs: 'What was compiled',
};

/** `matches(words, id)` says whether the filter keeps a row of that experiment. */
function compilesSection(table, matches) {
    const facts =
        table.rows.map(row => Object.fromEntries(table.columns.map((name, at) => [name, row[at]])))
            .filter(
                fact => matches([...Object.values(fact), `${fact.file}:${fact.line}`], fact.id));
    if (facts.length === 0) return null;
    const ids = [...new Set(facts.map(fact => fact.id))];
    const short = shortener(ids);
    const figures =
        table.columns.filter(name => /count$|_s$/.test(name))
            .map(name => ({
                     name: name.replace(/_s$/, '').replace('_', ' '),
                     value: fact => fact[name],
                     show: value => name.endsWith('_s') ? scaled(value, 's') : String(value),
                 }));
    const columns = [
        {name: 'experiment', value: fact => ids.length > 1 ? short(fact.id) : null},
        {name: 'what', value: fact => fact.what, show: text => longText('span', text), whole: true},
        {
            name: 'place',
            value: fact => fact.file && `${fact.file}:${fact.line}`,
            show: (place, fact) => `${place.split('/').pop()} in ${fact.function}`,
        },
        ...figures,
        {name: 'note', value: fact => fact.note},
    ];
    const blocks = [...groupBy(facts, fact => fact.topic)].map(
        ([topic, rows]) => element(
            'article', {}, element('h3', {}, compileTopics[topic]),
            sortableTable(
                topic, columns.filter(column => rows.some(fact => !isNull(column.value(fact)))),
                rows, undefined, 10)));
    return section(
        'compiles', 'Compile time', 'Where torch.compile spent its time, and why.', ...blocks,
        notesList(table.notes));
}
