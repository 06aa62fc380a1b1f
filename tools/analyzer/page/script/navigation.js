'use strict';
// Keeps the section in the address, the one in sight and the keyboard's focus together.
/* global addressWith, changeView, element, viewOf */
/* exported linkSections, goToSection, followScrolling */

const sectionsShown = () => [...document.querySelectorAll('main > section')];
const chosenSection = () => sectionsShown().find(part => part.id === viewOf('at'));

/** How far its top is below the bar, where that stays over the page. */
function depthOf(part) {
    const bar = document.querySelector('nav');
    const covered = getComputedStyle(bar).position === 'sticky' ? bar.offsetHeight : 0;
    return part.getBoundingClientRect().top - covered;
}

/** To the one that the address names, if any. */
function goToSection() {
    const part = chosenSection();
    if (!part) return;
    window.scrollBy(0, depthOf(part));
    part.focus({preventScroll: true});
}

/** Each link leads to the present view, so this is for whenever that changes. */
function linkSections() {
    document.getElementById('links').replaceChildren(...sectionsShown().map(part => {
        const link = element('a', {href: addressWith('at', part.id)}, part.firstChild.textContent);
        link.addEventListener('click', event => {
            if (event.ctrlKey || event.metaKey || event.shiftKey) return;
            event.preventDefault();
            changeView('at', part.id);
            goToSection();
        });
        return link;
    }));
}

function followScrolling() {
    // The last sections cannot be brought to the top, and stay chosen all the same.
    const isAtEnd =
        window.scrollY + window.innerHeight >= document.documentElement.scrollHeight - 2;
    if (isAtEnd && chosenSection() && depthOf(chosenSection()) > 0) return;
    const inSight = sectionsShown().filter(part => depthOf(part) < 20).at(-1)?.id ?? '';
    if (inSight !== viewOf('at')) changeView('at', inSight, true);
}
