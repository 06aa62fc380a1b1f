'use strict';
// Flame graphs. A side is a list of `[the names in a chain of calls, the last one's own cost]`.
/* global element, scaled */
/* exported flameGraphs */

const frameHeight = 18;

/** One tree for all sides. A node's `cost` is that of it and all below it, on each side. */
function callTree(sides) {
    const nodeFor = name => ({name, cost: sides.map(() => 0), calls: new Map()});
    const root = nodeFor('');
    sides.forEach((chains, side) => {
        for (const [names, cost] of chains) {
            let node = root;
            root.cost[side] += cost;
            for (const name of names) {
                if (!node.calls.has(name)) node.calls.set(name, nodeFor(name));
                node = node.calls.get(name);
                node.cost[side] += cost;
            }
        }
    });
    return root;
}

/**
 * The rows for `head` and the functions below it that each hand on all but `least` of their cost.
 * Of many, the middle ones share a row, which is the same on every side.
 */
function rowsFrom(head, least, mayFold) {
    const heirOf = node => [...node.calls.values()].find(
        call => Math.max(...call.cost) > least &&
            call.cost.every((cost, side) => node.cost[side] - cost <= least));
    const chain = [];
    for (let node = head; node; node = heirOf(node)) chain.push(node);
    return mayFold && chain.length > 5 ? [[head], chain.slice(1, -1), [chain.at(-1)]] :
                                         chain.map(node => [node]);
}

/**
 * What one side draws of `tops` and all below them, each as `{nodes, left, depth}`. The reader has
 * asked for the chain that begins at `opened`, so it is not folded.
 */
function framesOf(tops, side, least, opened) {
    const frames = [];
    const place = (calls, start, top) => {
        let left = start;
        for (const head of calls.filter(call => call.cost[side] > least)
                 .sort((a, b) => a.name.localeCompare(b.name))) {
            const rows = rowsFrom(head, least, head !== opened);
            rows.forEach((nodes, at) => frames.push({nodes, left, depth: top + at}));
            place([...rows.at(-1)[0].calls.values()], left, top + rows.length);
            left += head.cost[side];
        }
    };
    place(tops, 0, 0);
    return frames;
}

/** Where a frame is wider than on the other side, it takes its side's colour. */
function drawnFrame({nodes, left, depth}, side, whole, unit) {
    const [cost, other = cost] = [nodes[0].cost[side], nodes[0].cost[1 - side]];
    const names = nodes.map(node => node.name);
    const gain = Math.round(Math.cbrt(Math.max(0, 1 - other / cost)) * 55);
    return element(
        'span', {
            title: `${names.join('\n')}: ${scaled(cost, unit)}` +
                (other === cost ? '' : `, and ${scaled(other, '')} on the other side`),
            style: `left: ${left / whole * 100}%; width: ${cost / whole * 100}%; ` +
                `top: ${depth * frameHeight}px; height: ${frameHeight}px; --gain: ${gain}%`
        },
        names.length > 1 ? `… ${names.length} functions …` : names[0]);
}

/** Of one side, or of an old and a new. A click on a frame gives it the whole width on both. */
function flameGraphs(sides, unit) {
    const root = callTree(sides);
    const labels = sides.length > 1 ? [['Old: ', 'good'], ['New: ', 'bad']] : [['', '']];
    const graphs = element('div', {});
    const back = element('button', {class: 'more'}, 'Show the whole');
    const draw = top => {
        const whole = Math.max(...top.cost);
        const tops = top === root ? [...root.calls.values()] : [top];
        const bySide = sides.map((chains, side) => framesOf(tops, side, whole / 400, top));
        const depth = bySide.flat().reduce((most, frame) => Math.max(most, frame.depth + 1), 0);
        const boxes = bySide.map((frames, side) => {
            const canvas = element('div', {style: `height: ${depth * frameHeight}px`});
            for (const frame of frames) {
                canvas.appendChild(drawnFrame(frame, side, whole, unit))
                    .addEventListener('click', () => draw(frame.nodes[0]));
            }
            return element('div', {class: `calls ${labels[side][1]}`}, canvas);
        });
        // A deep graph scrolls, and its sides stay at one depth.
        for (const box of boxes) {
            box.addEventListener('scroll', () => {
                for (const other of boxes) other.scrollTop = box.scrollTop;
            });
        }
        graphs.replaceChildren(...boxes.map(
            (box, side) => element(
                'div', {class: 'flames'},
                element(
                    'p', {},
                    labels[side][0] + scaled(top.cost[side], unit) +
                        (top === root ? '' : ` in ${top.name}`)),
                box)));
        back.hidden = top === root;
    };
    back.addEventListener('click', () => draw(root));
    draw(root);
    return element('div', {}, back, graphs);
}
