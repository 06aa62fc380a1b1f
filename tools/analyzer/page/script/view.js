'use strict';
// What the reader has chosen. It lives in the address, so a link, a reload and Back all keep it.
/* exported viewOf, viewsOf, addressWith, changeView, filterTest */

const viewsOf = name => new URLSearchParams(location.hash.slice(1)).getAll(name);
const viewOf = name => viewsOf(name)[0] || '';

/** `value` is a text, or a list of them. */
function addressWith(name, value) {
    const view = new URLSearchParams(location.hash.slice(1));
    const [first, ...more] = [value].flat();
    first ? view.set(name, first) : view.delete(name);
    for (const each of more) view.append(name, each);
    return '#' + view;
}

/** Typing and scrolling go in small steps, which replace the address so that Back skips them. */
function changeView(name, value, isSmallStep = false) {
    history[isSmallStep ? 'replaceState' : 'pushState'](null, '', addressWith(name, value));
    window.dispatchEvent(new Event('viewchange'));
}

/**
 * Gives a test of a row's texts. Each word of the filter must be in one of them. One in quotes
 * must be a whole text, or whole parts of an id.
 */
function filterTest(filter) {
    const plain = text => String(text).toLowerCase().replace(/_/g, ' ');
    const tests = (filter.match(/"[^"]+"|[^\s"]+/g) || []).map(word => {
        const wanted = plain(word.replace(/"/g, ''));
        return word.startsWith('"') ? text => `/${text}/`.includes(`/${wanted}/`) :
                                      text => text.includes(wanted);
    });
    return texts => tests.every(test => texts.some(text => test(plain(text ?? ''))));
}
