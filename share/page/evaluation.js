// How good a model is: the result of pcap-mpi evaluate.

// The first that a result has is the one to go by.
const testTitles = {
    given: 'the model as given',
    left_out: 'applications left out',
    shuffled: 'a shuffled quarter',
};

// `quantiles` are the 5th, 25th, 50th, 75th and 95th percentile.
function boxAndWhiskers(x, y, quantiles, colour) {
    const [low, lower, median, upper, high] = quantiles.map(x);
    return [
        svg('path', {d: `M${low},${y - 3}v6v-3H${high}v-3v6`, stroke: colour, fill: 'none'}),
        box(lower, y - 6, upper, y + 6, 'var(--card)'),
        box(lower, y - 6, upper, y + 6, colour, {rx: 2, 'fill-opacity': 0.3, stroke: colour}),
        box(median - 1, y - 6, median + 1, y + 6, colour),
    ];
}

function errorsCard([name, test], other) {
    const mostRows = 60,
          all = Object.entries(test.applications).sort((a, b) => b[1].mae - a[1].mae);
    const rows = all.slice(0, mostRows), boxed = rows.some(([, score]) => score.error_quantiles);
    const otherMae = application => other?.[1].applications[application]?.mae;
    const reach = rows.flatMap(
        ([application,
          score]) => [score.mae, score.error_quantiles?.at(-1), otherMae(application)]);
    const marks = (frame, i, y) => {
        const [application, score] = rows[i];
        return [
            boxed ? boxAndWhiskers(frame.x, y, score.error_quantiles, hue(1))
                  : box(frame.x(0), y - 1, frame.x(score.mae), y + 1, hue(1)),
            dot(frame, otherMae(application), i, hue(2), {r: 3.5}),
            dot(frame, score.mae, i, hue(1)),
        ];
    };
    const tip = i =>
        `${rows[i][0]}: MAE ${brief(rows[i][1].mae)} in ${counted(rows[i][1].rows, 'row')}`;
    const words = [
        'A dot is the mean.',
        boxed && ' A box holds half of the rows, and the whiskers nine in ten.',
        rows.length < all.length && ` These are the worst ${mostRows} of ${all.length}.`,
    ];
    const key =
        legend([[hue(1), testTitles[name]], ...other ? [[hue(2), testTitles[other[0]]]] : []]);
    return rows.length > 0 &&
        card('Error by application', words,
             rowPlot(rows.map(row => row[0]), axis('absolute error', [0, ...reach]), marks, tip),
             key);
}

function importanceCard(test) {
    const rows = Object.entries(test.importance).sort((a, b) => b[1] - a[1]).slice(0, 15);
    const marks = ({x}, i, y) => box(x(0), y - 7, x(rows[i][1]), y + 7, hue(0), {rx: 2});
    return card('Feature importance', 'What the error gains when a feature\'s values are shuffled.',
                rowPlot(rows.map(row => row[0]), axis('MAE added', [0, ...rows.map(row => row[1])]),
                        marks, i => `${rows[i][0]}: ${brief(rows[i][1])}`));
}

function evaluationTiles(tests, budget) {
    const {model} = tests[0][1];
    const maeTile = ([name, test], i) =>
        tile(`MAE, ${testTitles[name]}`, brief(test.model.mae),
             `the best constant: ${brief(test.constant.mae)}`, {colour: hue(i + 1)});
    return tiles(tests.map(maeTile), isKnown(model.regret_percent) && [
        tile('Saving', percent(model.saving_percent),
             `${percent(model.regret_percent)} short of the best cap`, {colour: 'var(--good)'}),
        tile(`Rows over the ${budget}% budget`, percent(model.overshoot_rows_percent),
             `at worst by ${percent(model.worst_overshoot_percent)}`),
    ]);
}

function showEvaluation(result) {
    const tests =
        Object.keys(testTitles).filter(name => result[name]).map(name => [name, result[name]]);
    const title = `A ${result.kind === 'mlp' ? 'network' : 'forest'} for ${result.target}`;
    return [
        heading('evaluation', title, [result.file, counted(result.rows, 'row')]),
        evaluationTiles(tests, result.budget_percent),
        pair(errorsCard(tests[0], tests[1]), importanceCard(tests[0][1])),
    ];
}
