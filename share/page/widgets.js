// The parts of a page. Strings become text nodes, never markup.

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name === 'tip')
            node.tipAt = typeof value === 'function' ? value : () => value;
        else if (name.startsWith('on'))
            node.addEventListener(name.slice(2), value);
        else
            node.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity))
        if (child) node.append(child);
    return node;
}

function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const hue = index => `var(--hue${index % 8})`;
const soft = (...children) => html('span', {class: 'soft'}, children);
const badge = text => html('span', {class: 'badge'}, text);
const swatch = colour => html('span', {class: 'swatch', style: `background:${colour}`});
const pair = (...cards) => html('div', {class: 'pair'}, cards);
const tiles = (...items) => html('div', {class: 'tiles'}, items);

function heading(kind, title, facts, verdict) {
    return html('header', {}, html('p', {class: 'brand'}, `pcap-mpi · ${kind}`),
                html('h1', {}, title),
                html('p', {class: 'soft'}, facts.filter(Boolean).join(' · ')),
                verdict && html('p', {class: 'verdict'}, verdict));
}

function card(title, caption, ...content) {
    return html('section', {class: 'card'}, html('h2', {}, title),
                html('p', {class: 'soft'}, caption), content);
}

// Small charts side by side, from [title, chart] pairs.
function multiples(charts) {
    return html('div', {class: 'multiples'},
                charts.map(([title, content]) => html('div', {}, html('h3', {}, title), content)));
}

function tile(label, figure, remark, {colour = 'inherit', below} = {}) {
    return html('div', {class: 'tile'}, html('p', {class: 'soft'}, label),
                html('p', {class: 'figure', style: `color:${colour}`}, figure),
                html('p', {class: 'soft'}, remark), below);
}

// A percentage with its interval, drawn against zero and against a budget if there is one.
function estimateTile(label, estimate, colour, budget) {
    const values = [0, estimate.percent, estimate.low, estimate.high, budget];
    const bar = chart(`${label}, with its interval`, 38, width => {
        const x = scale([least(values), greatest(values)], [4, width - 4]);
        const mark =
            (value, text,
             anchor) => [svg('line',
                             {x1: x(value), x2: x(value), y1: 7, y2: 23, stroke: 'var(--soft)'}),
                         caption(x(value), 36, text, anchor),
        ];
        return [
            rule(0, 15, width, 15),
            mark(0, '0', 'middle'),
            isKnown(budget) && budget > 0 &&
                mark(budget, `budget ${budget}%`, x(budget) > width - 40 ? 'end' : 'middle'),
            isKnown(estimate.low) &&
                box(x(estimate.low), 11, x(estimate.high), 19, colour, {rx: 4, opacity: 0.35}),
            svg('circle', {cx: x(estimate.percent), cy: 15, r: 5, fill: colour}),
        ];
    });
    const remark = span(estimate) ? `95% interval: ${span(estimate)}` : 'no interval';
    return tile(label, percent(estimate.percent), remark, {colour, below: bar});
}

function estimateCell(estimate) {
    return [percent(estimate?.percent), span(estimate) && soft(` (${span(estimate)})`)];
}

function legend(entries) {
    return html('div', {class: 'legend'},
                entries.map(([colour, name]) => html('span', {}, swatch(colour), name)));
}

const textColumn = (title, cell) => ({title, cell, style: {}});
const numberColumn = (title, cell) => ({title, cell, style: {class: 'number'}});

function table(rows, columns) {
    const mostRows = 1000;
    const line = row =>
        html('tr', {}, columns.map(({cell, style}) => html('td', style, cell(row))));
    const titles = columns.map(({title, style}) => html('th', style, title));
    return html('div', {class: 'scroll'},
                html('table', {}, html('thead', {}, html('tr', {}, titles)),
                     html('tbody', {}, rows.slice(0, mostRows).map(line))),
                rows.length > mostRows && soft(`and ${fixed(rows.length - mostRows)} more`));
}

const folded = (title, content) => html('details', {}, html('summary', {}, title), content);
