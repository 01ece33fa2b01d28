// Which applications look alike: the result of pcap-mpi cluster, as a Sankey diagram.

// Gathers the links into nodes on one side. All but the `most` largest become one.
function sankeySide(links, side, most, others) {
    const gather = () => {
        const nodes = new Map();
        for (const link of links) {
            const node = nodes.get(link[side]) ?? {name: link[side], rows: 0, links: []};
            nodes.set(node.name, node);
            node.rows += link.rows;
            node.links.push(link);
        }
        return [...nodes.values()].sort((a, b) => b.rows - a.rows);
    };
    for (const node of gather().slice(most)) node.links.forEach(link => link[side] = others);
    return gather();
}

// Moves each node towards those that it is joined to, which untangles the flows.
function untangle(sides) {
    const number = (nodes, side) =>
        nodes.forEach((node, i) => node.links.forEach(link => link.places[side] = i));
    number(sides[1], 1);
    for (const side of [0, 1, 0, 1, 0]) {
        for (const node of sides[side])
            node.pull = sum(node.links.map(link => link.rows * link.places[1 - side])) / node.rows;
        number(sides[side].sort((a, b) => a.pull - b.pull), side);
    }
}

// Gives each node its top and size, and each link its middle on this side.
function stackNodes(nodes, side, height, pixelsPerRow) {
    const spare = height - pixelsPerRow * sum(nodes.map(node => node.rows));
    const gap = spare / nodes.length;
    let y = gap / 2;
    for (const node of nodes) {
        Object.assign(node, {top: y, size: node.rows * pixelsPerRow});
        for (const link of node.links.sort((a, b) => a.places[1 - side] - b.places[1 - side])) {
            link.middles[side] = y + link.rows * pixelsPerRow / 2;
            y += link.rows * pixelsPerRow;
        }
        y += gap;
    }
}

function sankey(rows) {
    const links = rows.map(row => ({
                               from: row.application ?? 'unnamed',
                               to: row.cluster < 0 ? 'noise' : `cluster ${row.cluster}`,
                               rows: row.rows,
                               places: [],
                               middles: [],
                           }));
    const sides = [
        sankeySide(links, 'from', 40, 'other applications'),
        sankeySide(links, 'to', 30, 'smaller clusters')
    ];
    const bodyHeight = 300, height = bodyHeight + 15 * greatest(sides.map(nodes => nodes.length));
    const pixelsPerRow = bodyHeight / sum(links.map(link => link.rows));
    untangle(sides);
    sides.forEach((nodes, side) => stackNodes(nodes, side, height, pixelsPerRow));

    return chart('rows from applications to clusters', height, width => {
        const longestName = Math.floor(width / 26);
        const longest = Math.min(longestName, greatest(sides[0].map(node => node.name.length)));
        const left = 22 + 6.8 * longest, right = width - 120, middle = (left + right) / 2;
        const flow = ({from, to, rows: count, places, middles: [start, end]}) => svg('path', {
            class: 'flow',
            d: `M${left},${start}C${middle},${start} ${middle},${end} ${right},${end}`,
            stroke: hue(places[0]),
            'stroke-width': Math.max(0.5, count * pixelsPerRow),
            tip: `${from} → ${to}: ${counted(count, 'row')}`,
        });
        const post = (node, x, colour, name, nameX,
                      anchor) => [box(x, node.top, x + 10, node.top + Math.max(1, node.size),
                                      colour, {tip: `${node.name}: ${counted(node.rows, 'row')}`}),
                                  caption(nameX, node.top + node.size / 2 + 4, name, anchor,
                                          {class: 'strong', tip: node.name}),
        ];
        return [
            links.map(flow),
            sides[0].map((node, i) => post(node, left - 10, hue(i), shorten(node.name, longestName),
                                           left - 17, 'end')),
            sides[1].map(node => post(node, right,
                                      node.name === 'noise' ? 'var(--neutral)' : 'var(--ink)',
                                      node.name, right + 17, 'start')),
        ];
    });
}

function showClusters(result) {
    const rows = result.rows.filter(row => row.rows > 0 && isKnown(row.cluster));
    const all = sum(rows.map(row => row.rows)),
          noise = sum(rows.filter(row => row.cluster < 0).map(row => row.rows));
    const applications = new Set(rows.map(row => row.application)).size;
    const clusters = new Set(rows.map(row => row.cluster).filter(cluster => cluster >= 0)).size;
    const origin =
        result.simulated === null && 'the file does not say whether the rows are simulated';
    return [
        heading('clusters',
                `${counted(applications, 'application')} in ${counted(clusters, 'cluster')}`,
                [result.file, counted(all, 'row'), `${share(noise / all)} noise`, origin]),
        all > 0 &&
            card(
                'From applications to clusters',
                'Applications that share a cluster look alike to a model. A flow\'s width is its rows.',
                sankey(rows)),
    ];
}
