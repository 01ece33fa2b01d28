// Energy models by zones: the result of pcap-mpi energy.

const energyModels = {
    mz: 'the mean of each zone',
    gl: 'one plane for all zones',
    lz: 'a plane for each zone',
    lrg: 'linear in all features',
};
const compact =
    new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3}).format;

// Zone 0 is at the bottom left. `more` adds to a zone's tip.
function zoneMap(trace, features, values, {write, reach = values, more = () => ''}) {
    const side = 4, height = 210, depth = scale([least(reach), greatest(reach)], [0, 1]);
    return chart('a value for each zone', height, width => {
        const x = scale([0, side], [48, width - 16]), y = scale([0, side], [height - 40, 26]);
        const cell = (value, zone) => {
            const column = zone % side, row = Math.floor(zone / side);
            const colour = isKnown(value) ? `rgb(${heat(depth(value))})` : 'var(--ground)';
            const tip = `zone ${zone}: ${counted(trace.points[zone], 'point')}${more(zone)}`;
            const style = `pointer-events:none;fill:${depth(value) > 0.55 ? '#fff' : '#17211d'}`;
            return [
                box(x(column) + 1, y(row) - 1, x(column + 1) - 1, y(row + 1) + 1, colour,
                    {rx: 4, tip}),
                isKnown(value) &&
                    caption(x(column + 0.5), y(row + 0.5) + 4, write(value), 'middle', {style}),
            ];
        };
        return [
            values.map(cell),
            trace.edges[0].map((edge, i) => caption(x(i), y(0) + 18, compact(edge), 'middle')),
            trace.edges[1].map((edge, i) => caption(x(0) - 6, y(i) + 4, compact(edge), 'end')),
            caption(x(side), height - 4, features[0], 'end'),
            caption(0, 11, features[1]),
        ];
    });
}

function traceCard(trace, {features, target}) {
    const errors = name => trace.models[name].rmse_z;
    const errorMap = name => {
        const reach = name === 'mz' ? errors(name) : ['gl', 'lz', 'lrg'].flatMap(errors);
        const more = zone => `\nRMSE_Z* ${percent(trace.models[name].rmse_z_star[zone])}`;
        const map =
            zoneMap(trace, features, errors(name), {write: value => fixed(value, 1), reach, more});
        return [`${name.toUpperCase()}: RMSE_Z, %`, map];
    };
    const maps = [
        ['Points', zoneMap(trace, features, trace.points, {write: fixed})],
        [`Mean ${target}`, zoneMap(trace, features, trace.mean, {write: compact})],
        ...Object.keys(energyModels).map(errorMap),
    ];
    return card(trace.name, `${counted(trace.rows, 'row')}. GL, LZ and LRG share one scale.`,
                multiples(maps));
}

function rankingCard(ranking) {
    const rows = ranking.filter(row => isKnown(row.rmse_g)).slice(0, 8),
          names = rows.map(row => row.features.join(', '));
    const marks = ({x}, i, y) => box(x(0), y - 7, x(rows[i].rmse_g), y + 7, hue(1), {rx: 2});
    return rows.length > 0 &&
        card('The best pairs of features', 'By the error of their linear model.',
             rowPlot(names, axis('RMSE_G, %', [0, ...rows.map(row => row.rmse_g)]), marks,
                     i => `${names[i]}: ${percent(rows[i].rmse_g)}`));
}

function transfersCard(transfers) {
    const errorColumn = name =>
        numberColumn(name.toUpperCase(),
                     ({models}) => [fixed(models[name].rmse_g, 1),
                                    soft(` (${fixed(models[name].rescaled_rmse_g, 1)})`)]);
    return transfers.length > 0 &&
        card('From one trace to another', 'RMSE_G in percent; in brackets, after rescaling.',
             table(transfers, [
                 textColumn('Trained, tested', row => `${row.from} → ${row.to}`),
                 ...Object.keys(energyModels).map(errorColumn),
             ]));
}

function showEnergy(result) {
    const modelTile = ([name, meaning]) => {
        const {rmse_g: error, held_out_rmse_g: heldOut} = result.models[name];
        return tile(`${name.toUpperCase()}, ${meaning}`, fixed(error, 2, '%'),
                    ['RMSE_G', isKnown(heldOut) && `; ${fixed(heldOut, 2, '%')} held out`],
                    name === result.best ? {colour: 'var(--good)'} : {});
    };
    const test = result.validation === 'held_out' ? 'the data held out' : 'the test rows';
    return [
        heading('energy model', result.target,
                [
                    `by ${result.features.join(' and ')}`, `${result.edges} edges`,
                    counted(result.traces.length, 'trace')
                ],
                `${result.best.toUpperCase()} does best on ${test}.`),
        tiles(Object.entries(energyModels).map(modelTile)),
        result.traces.map(trace => traceCard(trace, result)),
        pair(rankingCard(result.ranking ?? []), transfersCard(result.transfers ?? [])),
    ];
}
