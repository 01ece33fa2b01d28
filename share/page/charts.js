// Scales, axes and marks, in SVG.

// `draw` is given the width in pixels, and again whenever that changes.
function chart(description, height, draw) {
    const holder = html('div', {class: 'chart'});
    holder.draw = width => holder.replaceChildren(
        svg('svg', {width, height, role: 'img', 'aria-label': description}, draw(width)));
    return holder;
}

function drawCharts() {
    const holders = [...document.querySelectorAll('.chart')];
    holders.map(holder => holder.clientWidth).forEach((width, i) => {
        if (width !== holders[i].drawnWidth) holders[i].draw(holders[i].drawnWidth = width);
    });
}

function scale([low, high], [from, to]) {
    const map = value => from + (to - from) * (value - low) / (high - low || 1);
    map.invert = place => low + (high - low) * (place - from) / (to - from);
    return map;
}

// An axis covers `values` with round ticks. It shows them in a `unit`, and ends on one unless
// `exact`.
function axis(title, values, {
    unit = {
        size: 1
    },
    exact = false,
    count = 5
} = {}) {
    let [low, high] = [least(values), greatest(values)].map(value => value / unit.size);
    if (!(high > low)) [low, high] = isKnown(low) ? [low, low + 1] : [0, 1];
    const rough = (high - low) / count, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find(factor => 1.3 * factor * decade >= rough);
    if (!exact) [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
    const decimals = Math.min(4, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
    const first = Math.ceil(low / step - 1e-9), last = Math.floor(high / step + 1e-9);
    return {
        title: unit.name ? `${title}, ${unit.name}` : title,
        ends: [low * unit.size, high * unit.size],
        ticks: Array.from({length: last - first + 1}, (_, i) => (first + i) * step)
                   .map(tick => [tick * unit.size, fixed(tick, decimals)]),
    };
}

// An axis on which name i stands at i.
function namedAxis(names, title = '') {
    return {
        title,
        ends: [-0.5, names.length - 0.5],
        ticks: names.map((name, i) => [i, name]),
        named: true
    };
}

const timeAxis = seconds =>
    axis('time', [0, seconds], {unit: unitFor(seconds, timeUnits), exact: true, count: 7});
const shorten = (text, most) => text.length > most ? text.slice(0, most - 1) + '…' : text;
const rule = (x1, y1, x2, y2, style = 'grid') => svg('line', {x1, y1, x2, y2, class: style});

function caption(x, y, text, anchor = 'start', more = {}) {
    return svg('text', {x, y, 'text-anchor': anchor, ...more}, text);
}

function box(x1, y1, x2, y2, colour, more = {}) {
    const [x, y, width, height] =
        [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
    return isKnown(width + height) && svg('rect', {x, y, width, height, fill: colour, ...more});
}

// The path through [x, y] points in a frame, broken where y is not known; with `floor`, the area.
function trace(frame, points, floor) {
    const pieces = [[]];
    for (const [x, y] of points) {
        if (isKnown(y))
            pieces.at(-1).push([frame.x(x).toFixed(1), frame.y(y).toFixed(1)]);
        else
            pieces.push([]);
    }
    const close = piece => isKnown(floor) ? `V${frame.y(floor)}H${piece[0][0]}Z` : '';
    return pieces.filter(piece => piece.length)
        .map(piece => `M${piece.join('L')}${close(piece)}`)
        .join('');
}

function line(frame, points, colour, more = {}) {
    return svg('path', {d: trace(frame, points), class: 'line', stroke: colour, ...more});
}

function area(frame, points, colour) {
    return svg('path', {d: trace(frame, points, 0), fill: colour, opacity: 0.4});
}

function dot(frame, x, y, colour, more = {}) {
    return isKnown(x) && isKnown(y) &&
        svg('circle', {cx: frame.x(x), cy: frame.y(y), r: 4.5, fill: colour, ...more});
}

function drawAxes(frame, across, up, gap, longestName) {
    const {left, right, top, bottom} = frame;
    const room = (right - left) / across.ticks.length;
    const every = Math.ceil((6.5 * greatest(across.ticks.map(tick => tick[1].length)) + 10) / room);
    return [
        up.ticks.map(
            ([value, text]) => [!up.named && rule(left, frame.y(value), right, frame.y(value)),
                                caption(left - 8, frame.y(value) + 4, shorten(text, longestName),
                                        'end', up.named ? {class: 'strong', tip: text} : {}),
    ]),
        across.ticks.map(
            ([value, text],
             i) => [up.named && !across.named && rule(frame.x(value), top, frame.x(value), bottom),
                    i % every === 0 && caption(frame.x(value), bottom + gap + 16, text, 'middle'),
    ]),
        caption(0, 11, up.title),
        caption(right, bottom + gap + 32, across.title, 'end'),
    ];
}

/*
 * A chart with two axes. `marks` draws in its frame. `tip` gives the words for a place (x, y), and
 * `gap` leaves room above the lower axis. Names on the upright axis read downwards.
 */
function plot({across, up, height = 240, gap = 0, marks, tip, onclick}) {
    return chart(`${up.title || 'each name'} against ${across.title}`, height, width => {
        const longestName = Math.floor(width / 18);
        const longest =
            Math.min(longestName, greatest([4, ...up.ticks.map(tick => tick[1].length)]));
        const frame = {
            left: 10 + 6.8 * longest,
            right: width - 8,
            top: up.title ? 24 : 4,
            bottom: height - gap - 36
        };
        frame.x = scale(across.ends, [frame.left, frame.right]);
        frame.y = scale(up.ends, up.named ? [frame.top, frame.bottom] : [frame.bottom, frame.top]);
        const at = act => event => {
            const corner = event.target.ownerSVGElement.getBoundingClientRect();
            return act(frame.x.invert(event.clientX - corner.left),
                       frame.y.invert(event.clientY - corner.top));
        };
        const sensor =
            tip && box(frame.left, frame.top, frame.right, frame.bottom + gap, 'transparent', {
                tip: at(tip),
                ...onclick &&
                    {
                        onclick: at(onclick), cursor: 'pointer'
                    }
            });
        return [drawAxes(frame, across, up, gap, longestName), marks(frame), sensor];
    });
}

// One line for each name. `marks` draws row i, whose middle is at `y` pixels.
function rowPlot(names, across, marks, tip) {
    return plot({
        across,
        up: namedAxis(names),
        height: 44 + 26 * names.length,
        marks: frame => names.map((_, i) => marks(frame, i, frame.y(i))),
        tip: (_, y) => tip(clamp(Math.round(y), [0, names.length - 1])),
    });
}

// The colour for a fraction, from pale to deep, as [red, green, blue].
function heat(fraction) {
    const stops = [[240, 247, 214], [160, 216, 176], [56, 168, 178], [36, 100, 168], [24, 36, 100]];
    const place = clamp(fraction || 0, [0, 0.9999]) * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(place));
    return from.map((part, i) => Math.round(part + (to[i] - part) * (place % 1)));
}

function heatKey(low, high) {
    const stops = [0, 0.25, 0.5, 0.75, 1].map(fraction => `rgb(${heat(fraction)})`);
    const style = `width:140px;margin:0 8px;background:linear-gradient(90deg,${stops})`;
    return html('p', {class: 'soft'}, low, html('span', {class: 'swatch', style}), high);
}
