'use strict';
// The two kinds of chart that the plots are made of.
/* global Chart, changeView, element, scaled, shortened, viewsOf */
/* exported narrowScreen, colour, tone, valueAxis, rowChart, lineChart, drawCharts */

const palette =
    ['#3b78d8', '#e8833a', '#2a9d78', '#c2528b', '#8467cf', '#b5962a', '#35a3c4', '#7d8796'];
const colour = index => palette[index % palette.length];
const tone = name =>
    getComputedStyle(document.documentElement).getPropertyValue('--' + name).trim();

const narrowScreen = window.matchMedia('(max-width: 700px)');

let waiting = [];
let drawn = [];

/** Draws the figures made since the last call, which must be on the page by now. */
function drawCharts() {
    drawn.forEach(chart => chart.destroy());
    Object.assign(Chart.defaults, {
        animation: false,
        maintainAspectRatio: false,
        color: tone('faint'),
        borderColor: tone('line')
    });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    drawn = waiting.map(([canvas, config]) => new Chart(canvas, config));
    waiting = [];
}

/**
 * A button for each dataset that has a label, which hides it. Chart.js's own legend leaves out
 * those that it has no room for. `name` tells the figure from others in the address.
 */
function legend(name, canvas, datasets) {
    const entries = datasets.filter(dataset => dataset.label).map(dataset => {
        const key = `${name}: ${dataset.label}`;
        dataset.hidden = viewsOf('hide').includes(key);
        const stroke = !dataset.showLine  ? 'none' :
            dataset.borderDash.length > 0 ? 'dashed' :
                                            'solid';
        const entry = element(
            'button', {'aria-pressed': !dataset.hidden}, element('i', {
                class: dataset.shape,
                style: `color: ${dataset.borderColor}; --stroke: ${stroke}`
            }),
            dataset.label);
        entry.addEventListener('click', () => {
            dataset.hidden = !dataset.hidden;
            const others = viewsOf('hide').filter(each => each !== key);
            changeView('hide', dataset.hidden ? [...others, key] : others);
            entry.setAttribute('aria-pressed', !dataset.hidden);
            Chart.getChart(canvas).update();
        });
        return entry;
    });
    return element('div', {class: 'legend'}, ...entries);
}

function figure(name, title, height, datasets, scales) {
    const canvas = element('canvas', {role: 'img', 'aria-label': title || name});
    const tooltip = {
        filter: item => Boolean(item.raw.says),
        callbacks: {title: () => '', label: item => item.raw.says}
    };
    const options = {scales, plugins: {tooltip, legend: {display: false}}};
    waiting.push([canvas, {type: 'scatter', data: {datasets}, options}]);
    return element(
        'figure', {}, title ? element('h3', {}, title) : '',
        element('div', {class: 'plot', style: `height: ${height}px`}, canvas),
        legend(name, canvas, datasets));
}

/** Logarithmic where the values span a factor of 20, and otherwise from zero. */
function valueAxis(values, unit, name = '') {
    const least = values.reduce((a, b) => Math.min(a, b), Infinity);
    const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
    const ticks = {callback: value => scaled(value, unit), maxRotation: 0};
    if (!(least > 0 && most / least >= 20))
        return {
            type: 'linear',
            beginAtZero: true,
            title: {display: Boolean(name), text: name},
            ticks: {...ticks, maxTicksLimit: 7}
        };
    const steps = most / least > 1000 ? [1] : [1, 2, 5];
    const marks = [];
    for (let power = Math.floor(Math.log10(least)); power <= Math.ceil(Math.log10(most)); ++power)
        marks.push(...steps.map(step => step * 10 ** power));
    const [min, max] = [least / 1.3, most * 1.3];
    return {
        type: 'logarithmic',
        title: {display: true, text: name ? `${name} (log scale)` : 'log scale'},
        min,
        max,
        ticks,
        afterBuildTicks: axis => {
            axis.ticks =
                marks.filter(value => value >= min && value <= max).map(value => ({value}));
        }
    };
}

/** `rows` holds `[name, detail]`. The two are cut each by itself, so that neither is lost. */
function labelsWithin(width, rows, context) {
    context.save();
    context.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
    const labels = [];
    const fits = at => at in labels && context.measureText(labels[at]).width <= width;
    for (let most = 96; most >= 12; most -= 2) {
        const tooWide = [...rows.keys()].filter(at => !fits(at));
        if (tooWide.length === 0) break;
        const [names, details] = [0, 1].map(part => shortened(rows.map(row => row[part]), most));
        for (const at of tooWide) labels[at] = [names[at], details[at]].filter(Boolean).join(' · ');
    }
    context.restore();
    return labels;
}

/**
 * One of `rows` for each whole `y`, from the top. On a narrow screen a label is above its row,
 * where it has the whole width.
 */
function rowChart(name, rows, datasets, x) {
    const isAbove = narrowScreen.matches;
    let labels = [];
    const y = {
        reverse: true,
        min: isAbove ? -0.8 : -0.6,
        max: rows.length - 0.6,
        afterBuildTicks: axis => {
            labels = labelsWithin(axis.chart.width * (isAbove ? 1 : 0.5) - 36, rows, axis.ctx);
            axis.ticks = rows.map((row, value) => ({value}));
        },
        grid: {drawTicks: !isAbove},
        ticks: {
            autoSkip: false,
            callback: value => labels[value],
            ...(isAbove ? {mirror: true, labelOffset: -18, z: 1} : {})
        },
    };
    return figure(name, '', 52 + (isAbove ? 48 : 26) * rows.length, datasets, {x, y});
}

/**
 * `lines` maps a name to its points. A null `y` is a gap, a point that `isMarked` stands out, and
 * one that `isOld` is hollow. No two of twice as many lines as there are colours look alike.
 */
function lineChart(name, title, lines, x, y) {
    const labels = shortened([...lines.keys()], 96);
    const datasets = [...lines.values()].map((data, at) => {
        const [shape, borderDash] = at < palette.length ? ['circle', []] : ['triangle', [5, 4]];
        const radius = data.length > 60 ? 1 : shape === 'circle' ? 3 : 4;
        return {
            label: labels[at],
            data,
            shape,
            borderDash,
            showLine: true,
            borderWidth: 2,
            borderColor: colour(at),
            backgroundColor: colour(at),
            pointBackgroundColor: data.map(point => point.isOld ? tone('card') : colour(at)),
            pointRadius: data.map(
                point => point.isMarked ? 8 :
                    point.isOld         ? 5 :
                                          radius),
            pointStyle: data.map(point => point.isMarked ? 'rectRot' : shape),
        };
    });
    return figure(name, title, 280, datasets, {x, y});
}
