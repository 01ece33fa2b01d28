// The node of a job that the reader has chosen.

const phaseColour = phase =>
    phase > 0 ? `color-mix(in srgb, ${hue(phase)} 40%, var(--card))` : 'transparent';

// Runs of equal values, as [value, first index, index past the last].
function runsOf(values) {
    const runs = [];
    values.forEach((value, i) => {
        if (i === 0 || value !== values[i - 1]) runs.push([value, i]);
        runs.at(-1)[2] = i + 1;
    });
    return runs;
}

function describeStep({history, reasons}, seconds) {
    const i = Math.floor(seconds / history.step_s), phase = history.phase?.[i];
    return [
        duration(seconds) + (phase ? `, phase ${phase}` : ''),
        `${watts(history.power_w[i])}, ${fixed(history.mpi_percent[i], 0, '%')} in MPI`,
        `cap ${watts(history.cap_w[i])}: ${reasons[history.reason[i]]?.reason}`,
    ].join('\n');
}

function socketPlot(node, socket, ceiling, colourOf) {
    const {history, found_cap_w: found} = socket;
    const time = step => Math.min(step * history.step_s, node.elapsed_s);
    const stairs = values =>
        runsOf(values).flatMap(([value, from, to]) => [[time(from), value], [time(to), value]]);
    const strips = [['why', history.reason, index => colourOf(socket.reasons[index]?.reason)]];
    if (history.phase) strips.push(['phase', history.phase, phaseColour]);
    const strip = ({x, left}, [name, values, colour], top) => {
        const piece = ([value, from, to]) => {
            const start = x(time(from)), end = x(time(to));
            const numbered = name === 'phase' && value > 0 && end - start > 14;
            return [
                box(start, top, end, top + 12, colour(value)),
                numbered &&
                    caption((start + end) / 2, top + 10, fixed(value), 'middle', {class: 'strong'})
            ];
        };
        return svg('g', {'shape-rendering': 'crispEdges'}, caption(left - 8, top + 10, name, 'end'),
                   runsOf(values).map(piece));
    };
    const marks =
        frame => [area(frame, stairs(history.power_w), 'var(--power)'),
                  isKnown(found) &&
                      rule(frame.left, frame.y(found), frame.right, frame.y(found), 'dashed'),
                  line(frame, stairs(history.cap_w), 'var(--time)'),
                  strips.map((each, i) => strip(frame, each, frame.bottom + 8 + 16 * i)),
    ];
    return plot({
        across: timeAxis(node.elapsed_s),
        up: axis('W', [0, ceiling], {count: 4, exact: true}),
        height: 200 + 16 * strips.length,
        gap: 6 + 16 * strips.length,
        marks,
        tip: seconds => describeStep(socket, seconds),
    });
}

function capChanges(node) {
    const changes =
        node.sockets.flatMap(socket => socket.timeline.map(change => ({...change, socket})));
    const all = sum(node.sockets.map(socket => socket.cap_changes));
    const some = changes.length < all ? `${fixed(changes.length)} of the ` : '';
    return changes.length > 0 &&
        folded(`List ${some}${counted(all, 'decision')}`,
               table(changes.sort((a, b) => a.t_s - b.t_s), [
                   numberColumn('At', change => duration(change.t_s)),
                   numberColumn('Socket', change => fixed(change.socket.package)),
                   numberColumn('Cap', change => watts(change.cap_w)),
                   textColumn('Reason', change => change.reason),
               ]));
}

function socketPlots(node, colourOf) {
    const sockets = node.sockets.filter(socket => socket.history);
    const ceiling =
        greatest(sockets.flatMap(socket => [socket.found_cap_w, ...socket.history.power_w]));
    const title = ({package: number, ranks, mean_power_w: drawn, mean_cap_w: cap}) => {
        const means =
            `${counted(ranks, 'rank')}, mean power ${watts(drawn)}, mean cap ${watts(cap)}`;
        return html('h3', {}, `Socket ${number}`, soft(means));
    };
    return sockets.map(socket => [title(socket), socketPlot(node, socket, ceiling, colourOf)]);
}

function phasesTable(node) {
    const rows =
        node.sockets.flatMap(socket => (socket.phases ?? []).map(phase => ({...phase, socket})));
    return rows.length === 0
        ? soft('None were told apart here. Only policy auto looks for phases.')
        : table(rows.sort((a, b) => a.phase - b.phase), [
              textColumn('Phase', row => [swatch(phaseColour(row.phase)), fixed(row.phase)]),
              numberColumn('Socket', row => fixed(row.socket.package)),
              numberColumn('Time', row => duration(row.seconds)),
              numberColumn('In MPI', row => share(row.mpi_share)),
              numberColumn('Cap', row => watts(row.mean_cap_w)),
              numberColumn('Power', row => watts(row.mean_power_w)),
          ]);
}

function meansTable(node) {
    const model = node.model &&
        node.model.split('/').at(-1) + (node.model_simulated ? ', trained on simulated data' : '');
    const facts = [
        ['Node', node.host], ['CPU', node.cpu], ['Caps', node.caps], ['Meter', node.meter],
        ['Counters', node.counters ?? node.counters_failure], ['Model', model]
    ];
    return html('table', {},
                html('tbody', {},
                     facts.map(([name, value]) => html('tr', {}, html('td', {}, soft(name)),
                                                       html('td', {}, value ?? 'none')))));
}

// Gives the cards about one node, and the function that chooses which.
function nodeViewer(job, colourOf) {
    const [plots, phases, means] = [html('div'), html('div'), html('div')];
    const menu = html(
        'select', {'aria-label': 'Node', onchange: () => choose(menu.selectedIndex)},
        job.nodes.map(node => html('option', {}, `${node.host}, from rank ${node.first_rank}`)));
    function choose(index) {
        const node = job.nodes[menu.selectedIndex = index];
        plots.replaceChildren(html('div', {}, socketPlots(node, colourOf), capChanges(node)));
        phases.replaceChildren(phasesTable(node));
        means.replaceChildren(meansTable(node));
        drawCharts();
    }
    choose(0);
    const several = job.nodes.length > 1;
    const key = legend(
        [['var(--power)', 'power'], ['var(--time)', 'cap'], ['var(--soft)', 'cap found (dashed)']]);
    const where = several ? 'On the node chosen above.' : '';
    return {
        choose,
        sockets: card(
            'Power and cap by socket',
            'The strip under each graph tells why the cap was chosen, in the colours of the table below.',
            several && menu, key, plots),
        facts: pair(card('Phases', where, phases), card('How it was measured', where, means)),
    };
}
