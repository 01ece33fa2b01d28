// The recipes that pcap-mpi tune tried.

// "train --trees 200 --depth 10" gives {trees: '200', depth: '10'}.
function optionsOf(recipe) {
    const options =
        Object.fromEntries([...recipe.matchAll(/--(\S+) (\S+)/g)].map(match => match.slice(1)));
    const widths = options.layers?.split(',').map(Number);
    return widths ? {...options, layers: `${widths.length}`, 'widest layer': `${greatest(widths)}`}
                  : options;
}

function tuningCurve(trials, option, errors) {
    const values = [...new Set(trials.map(trial => trial.options[option]))].filter(Boolean).sort(
        (a, b) => a - b);
    const place = trial => values.indexOf(trial.options[option]);
    const best = values.map((_, i) => trials.find(trial => place(trial) === i));
    const scatter = i => 0.3 * (i * 0.618 % 1 - 0.5);
    const shown = trials.filter(trial => trial.mae <= errors.ends[1]).slice(0, 2000);
    const curve = best.map((trial, i) => [i, trial.mae <= errors.ends[1] ? trial.mae : null]);
    const tip = trial => `MAE ${brief(trial.mae)}\n${trial.recipe}`;
    return values.length > 1 && [
        option, plot({
            across: namedAxis(values),
            up: errors,
            height: 210,
            marks: frame =>
                [shown.map((trial, i) => dot(frame, place(trial) + scatter(i), trial.mae, hue(1),
                                             {r: 2.5, opacity: 0.35, tip: tip(trial)})),
                 line(frame, curve, hue(0)),
                 curve.map(([i, mae]) => dot(frame, i, mae, hue(0), {r: 3.5, tip: tip(best[i])})),
    ],
        })
    ];
}

function showTuning(result) {
    const trials = result.rows.filter(row => isKnown(row.mae) && row.recipe)
                       .map(row => ({...row, options: optionsOf(row.recipe)}))
                       .sort((a, b) => a.mae - b.mae);
    const [best] = trials;
    if (!best) return heading('tuning', 'No recipe has an error', [result.file]);
    // A network that diverged would flatten all the curves.
    const reach =
        trials.map(trial => trial.mae).filter(mae => mae <= 4 * trials[trials.length >> 1].mae);
    const errors = axis('MAE', reach, {count: 4});
    const curves = Object.keys(best.options)
                       .map(option => tuningCurve(trials, option, errors))
                       .filter(Boolean);
    const words = [
        'Each dot is a recipe. The line joins the best for each value.',
        reach.length < trials.length && ` Off the scale: ${trials.length - reach.length}.`
    ];
    return [
        heading('tuning', `${counted(trials.length, 'recipe')} tried`, [result.file],
                `The best has an MAE of ${brief(best.mae)}.`),
        curves.length > 0 && card('Tuning curves', words, multiples(curves)),
        card('The best recipes', 'Give one to pcap-mpi to train it.',
             table(trials.slice(0, 5),
                   [
                       textColumn('Recipe', trial => trial.recipe),
                       numberColumn('MAE', trial => fixed(trial.mae, 4)),
                   ])),
    ];
}
