// A benchmark: applications under several variants, each against its uncapped runs.

function benchmarkColours(variants) {
    const capped =
        variants.filter(variant => !variant.baseline).map(variant => variant.name).reverse();
    return name => capped.includes(name) ? hue(capped.indexOf(name)) : 'var(--neutral)';
}

function variantTiles(variants, colourOf) {
    return tiles(variants.filter(variant => variant.saving)
                     .map(variant => tile([swatch(colourOf(variant.name)), `${variant.name} saved`],
                                          percent(variant.saving.percent), span(variant.saving), {
                                              below: html('p', {}, soft('slowdown '),
                                                          estimateCell(variant.slowdown)),
                                          })));
}

// Names a point unless that would cover another name.
function nameSpacer() {
    const taken = [];
    return (x, y, name, right) => {
        const width = 6.4 * name.length, left = x + width + 8 > right ? x - width - 8 : x + 8;
        if (taken.some(other => Math.abs(other.y - y) < 12 && left < other.left + other.width &&
                           other.left < left + width))
            return null;
        taken.push({left, y, width});
        return caption(left, y - 6, name);
    };
}

// Covers the estimates, and their intervals as far as that leaves the points apart.
function estimatesAxis(title, estimates, landmarks, count) {
    const centres = [0, ...landmarks, ...estimates.map(estimate => estimate.percent)];
    const margin = Math.max(5, 0.25 * (greatest(centres) - least(centres)));
    const reach = [least(centres) - margin, greatest(centres) + margin];
    const ends = estimates.flatMap(({low, high}) => [low, high]).filter(isKnown);
    return axis(title, [...centres, ...ends.map(end => clamp(end, reach))], {count});
}

function tradeOffPlot(results, variants, colourOf) {
    const points = results.filter(result => result.saving && result.slowdown);
    const budgets = [...new Set(variants.map(variant => variant.budget_percent).filter(isKnown))];
    const across = estimatesAxis('slowdown, %', points.map(point => point.slowdown), budgets, 8);
    const up = estimatesAxis('saving of the sockets\' energy, %', points.map(point => point.saving),
                             [], 5);
    const ends =
        ({low, high}, along) => [low, high].filter(isKnown).map(end => clamp(end, along.ends));
    const cross = (frame, {saving, slowdown, variant}) => {
        const level = ends(slowdown, across).map(x => [x, saving.percent]);
        const upright = ends(saving, up).map(y => [slowdown.percent, y]);
        return [level, upright].map(bar => line(frame, bar, colourOf(variant), {opacity: 0.35}));
    };
    const budgetLine = ({x, top, bottom},
                        budget) => [rule(x(budget), top, x(budget), bottom, 'dashed'),
                                    caption(x(budget) - 5, bottom - 6, `budget ${budget}%`, 'end'),
    ];
    const marks = frame => {
        const name = nameSpacer();
        const point = ({application, variant, saving: {percent: y}, slowdown: {percent: x}}) => {
            const tip = `${application}, ${variant}\nsaving ${percent(y)}, slowdown ${percent(x)}`;
            return [
                dot(frame, x, y, colourOf(variant), {r: 5.5, tip}),
                name(frame.x(x), frame.y(y), shorten(application, 20), frame.right)
            ];
        };
        return [
            budgets.map(budget => budgetLine(frame, budget)),
            points.map(each => cross(frame, each)), points.map(point)
        ];
    };
    return plot({across, up, height: 400, marks});
}

function overlaidPower(application, colourOf) {
    const results = application.results.filter(result => result.curve);
    const points = ({elapsed_s: end, power_w: values}) =>
        values.map((value, i) => [i / (values.length - 1) * end, value]);
    const powerAt = (curve, seconds) =>
        curve.power_w[Math.floor(seconds / curve.elapsed_s * curve.power_w.length)];
    const peak = greatest(results.flatMap(result => result.curve.power_w));
    return results.length > 0 && [
        application.name, plot({
            across: timeAxis(greatest(results.map(result => result.curve.elapsed_s))),
            up: axis('power', [0, peak], {unit: unitFor(peak, powerUnits), count: 4}),
            height: 210,
            marks: frame =>
                results.map(({curve, variant}) => [line(frame, points(curve), colourOf(variant)),
                                                   dot(frame, curve.elapsed_s, curve.power_w.at(-1),
                                                       colourOf(variant), {r: 3}),
    ]),
            tip: seconds => [duration(seconds),
                             ...results.map(({curve, variant}) =>
                                                `${variant}: ${power(powerAt(curve, seconds))}`)]
                                .join('\n'),
        })
    ];
}

function resultsTable(results, colourOf) {
    return table(results, [
        textColumn('Application', row => row.first && row.application),
        textColumn('Variant', row => [swatch(colourOf(row.variant)), row.variant]),
        numberColumn('Runs',
                     row => [fixed(row.runs), row.failed > 0 && soft(` +${row.failed} failed`)]),
        numberColumn('Energy', row => energy(row.energy_j?.mean)),
        numberColumn('Time', row => duration(row.elapsed_s?.mean)),
        numberColumn('Saving', row => estimateCell(row.saving)),
        numberColumn('Slowdown', row => estimateCell(row.slowdown)),
        numberColumn('Energy-delay saving', row => estimateCell(row.edp_saving)),
    ]);
}

function failedRuns(runs) {
    const failed = runs.filter(run => run.status !== 'passed');
    return failed.length > 0 &&
        card('Runs that failed', 'They count in no figure.', table(failed, [
                 textColumn('Application', run => run.application),
                 textColumn('Variant', run => run.variant),
                 numberColumn('Repeat', run => fixed(run.repeat)),
                 textColumn('What happened', run => run.detail ?? run.status),
             ]));
}

function showBenchmark(benchmark) {
    const {variants, applications} = benchmark, colourOf = benchmarkColours(variants);
    const results =
        applications.flatMap(({name, results: own}) => own.map(
                                 (result, i) => ({...result, application: name, first: i === 0})));
    const key = some => legend(some.map(variant => [colourOf(variant.name), variant.name]));
    const graphs =
        applications.map(application => overlaidPower(application, colourOf)).filter(Boolean);
    const facts = [
        benchmark.cpu, counted(applications.length, 'application'),
        counted(benchmark.repeats, 'repeat'),
        `${fixed(benchmark.runs_passed)} of ${counted(benchmark.runs_planned, 'run')} passed`
    ];
    return [
        heading('benchmark', benchmark.suite, facts, benchmark.verdict),
        variantTiles(variants, colourOf),
        card('Saving against slowdown',
             'Up and to the left is better. The bars are 95% intervals, cut off at the edge.',
             tradeOffPlot(results, variants, colourOf),
             key(variants.filter(variant => !variant.baseline))),
        graphs.length > 0 &&
            card('Power over time',
                 'All sockets together, in the median run. The area under a line is its energy.',
                 key(variants), multiples(graphs)),
        card('Results', 'Means over the runs, with 95% intervals.',
             resultsTable(results, colourOf)),
        failedRuns(benchmark.runs),
    ];
}
