'use strict';
// When and where a result was measured, for those of which the page's heading does not say it.
/* global durationText, isNull, origins */
/* exported newestOf, originsOf, originText */

/** Programs that share no experiment count as one batch, however far apart they ran. */
const longestBatch = 12 * 3600;

/** When the last one began, or 0 if none has a date. */
const newestOf = runs => runs.reduce((most, run) => Math.max(most, run.began), 0);

/** Maps each of `latest` to its `age` and `machine`, which are empty where they go unsaid. */
function originsOf(latest, runs) {
    const newest = newestOf(runs);
    const partOf = (result, part) => result.context.find(([name]) => name === part)?.[1];
    const differingAmong = results => ['host', 'cpu', 'gpu', 'build_type'].filter(
        part => new Set(results.map(result => partOf(result, part)).filter(Boolean)).size > 1);
    const ageOf = result => {
        const {began} = runs[result.run];
        const seconds = isNull(began) ? 0 : newest - began;
        if (result.in_last_batch && seconds < longestBatch) return '';
        return seconds >= 1 ? `${durationText(seconds)} older` : 'older';
    };
    const ofCurrent = differingAmong(latest.filter(result => !ageOf(result)));
    const ofOlder = [...new Set(['host', ...differingAmong(latest)])];
    return new Map(latest.map(result => {
        const age = ageOf(result);
        const parts = age ? ofOlder : ofCurrent;
        const machine = parts.map(part => partOf(result, part)).filter(Boolean).join(', ');
        return [result, {age, machine}];
    }));
}

/** Such as `9 days older, on box`. */
function originText(result) {
    const {age, machine} = origins.get(result);
    return [age, machine && `on ${machine}`].filter(Boolean).join(', ');
}
