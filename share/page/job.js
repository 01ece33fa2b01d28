// One job: what it saved, and why it was capped as it was.

const allSockets = job => job.nodes.flatMap(node => node.sockets);

function jobVerdict({saving, slowdown, status, policy, finished}) {
    const sentences = [];
    if (saving && slowdown)
        sentences.push(`Saved ${percent(saving.percent)} of the sockets' energy,`,
                       `and ran ${percent(slowdown.percent)} slower.`);
    if (status)
        sentences.push(status);
    else if (!saving)
        sentences.push(`Policy ${policy} does not measure a saving; auto and pcap-mpi bench do.`);
    if (finished === false)
        sentences.push('The job was killed or still runs, and this is its last snapshot.');
    return sentences.join(' ');
}

function jobTiles(job) {
    const capped = allSockets(job).filter(socket => socket.capped);
    const mean = key => watts(sum(capped.map(socket => socket[key])) / capped.length);
    const over = job.slowdown?.percent > (job.budget_percent ?? Infinity);
    return tiles(
        job.saving && estimateTile('Saving, sockets', job.saving, 'var(--good)'),
        job.node_saving && estimateTile('Saving, whole nodes', job.node_saving, 'var(--good)'),
        job.slowdown &&
            estimateTile('Slowdown', job.slowdown, over ? 'var(--bad)' : 'var(--time)',
                         job.budget_percent),
        tile('Energy, sockets', energy(job.energy_j),
             isKnown(job.energy_j) ? `${power(job.energy_j / job.elapsed_s)} on average`
                                   : 'not measured'),
        tile('Run time', duration(job.elapsed_s), `${share(job.mpi_share)} of it in MPI`),
        !job.saving &&
            tile('Mean cap', capped.length ? mean('mean_cap_w') : 'none',
                 capped.length
                     ? `from ${mean('found_cap_w')}, on ${counted(capped.length, 'socket')}`
                     : 'nothing was capped'));
}

function reasonsCard(job, colourOf) {
    const reference = job.reasons.some(row => row.reason === 'reference window');
    return card('Why was I throttled?',
                [
                    'The reasons for the caps of all sockets.',
                    reference && ' A reference window runs uncapped, to measure what the caps cost.'
                ],
                table(job.reasons, [
                    textColumn('Reason', row => [swatch(colourOf(row.reason)), row.reason]),
                    numberColumn('Time', row => percent(row.time_percent)),
                    numberColumn('Cap', row => watts(row.mean_cap_w)),
                    numberColumn('Power', row => watts(row.mean_power_w)),
                ]));
}

// The listed times in MPI, gathered into bars of `width` ranks each.
function rankBars(job, width) {
    const bars = [];
    for (const {by_rank: own} of job.nodes)
        own?.rank.forEach((rank, i) =>
                              (bars[Math.floor(rank / width)] ??= []).push(own.mpi_percent[i]));
    return bars;
}

function ranksPlot(bars, count, width) {
    const ticks = axis('', [0, count - 1], {
                      exact: true
                  }).ticks.filter(([rank]) => Number.isInteger(rank) && rank < count);
    const marks = ({x, y}) => bars.map((bar, i) => {
        const middle = x((i + 0.5) * width - 0.5), half = Math.min(28, 0.4 * (x(width) - x(0)));
        const column = (top, opacity) =>
            box(middle - half, y(0), middle + half, y(top), 'var(--power)', {opacity});
        return [column(greatest(bar), 0.3), column(sum(bar) / bar.length, 1)];
    });
    const tip = rank => {
        const i = Math.floor((rank + 0.5) / width), last = Math.min((i + 1) * width, count) - 1;
        if (width === 1) return bars[i] && `rank ${i}: ${fixed(bars[i][0])}%`;
        return bars[i] &&
            `ranks ${i * width} to ${last}: ${least(bars[i])} to ${greatest(bars[i])}%`;
    };
    return plot({
        across: {
            title: 'rank',
            ends: [-0.5, count - 0.5],
            ticks: ticks.map(([rank]) => [rank, fixed(rank)])
        },
        up: axis('time in MPI, %', [0, 10, ...bars.map(greatest)], {count: 4}),
        marks,
        tip,
    });
}

function ranksCard(job) {
    const mostBars = 96, width = Math.ceil(job.ranks / mostBars), bars = rankBars(job, width);
    const listed = bars.flat().length;
    const words = [
        'The ranks that wait least set the pace.',
        width > 1 && ` A bar is the mean of ${fixed(width)} ranks; paler, their most.`,
        listed < job.ranks_seen && ` ${fixed(listed)} are listed, with each node's extremes.`,
    ];
    return card('Time in MPI by rank', words, ranksPlot(bars, job.ranks, width));
}

function nodePowerAt(node, seconds) {
    const powers =
        node.sockets.map(({history}) => history?.power_w[Math.floor(seconds / history.step_s)]);
    return seconds <= node.elapsed_s && powers.some(isKnown) ? sum(powers) : null;
}

// A picture with one row for each node, which the browser stretches or shrinks.
function powerImage(job, columns) {
    const cells = job.nodes.flatMap(
        node => Array.from({length: columns},
                           (_, i) => nodePowerAt(node, (i + 0.5) * job.elapsed_s / columns)));
    const low = least(cells), high = greatest(cells);
    const canvas = html('canvas', {width: columns, height: job.nodes.length});
    const image = new ImageData(columns, job.nodes.length);
    const colours = Array.from({length: 256}, (_, i) => [...heat(i / 255), 255]);
    cells.forEach(
        (cell, i) => isKnown(cell) &&
            image.data.set(colours[Math.round(255 * (cell - low) / (high - low || 1))], 4 * i));
    canvas.getContext('2d').putImageData(image, 0, 0);
    return {address: canvas.toDataURL(), low, high};
}

function nodesCard(job, choose) {
    const count = job.nodes.length, many = count > 256;
    const {address, low, high} = powerImage(job, many ? 64 : 256);
    const index = y => clamp(Math.round(y), [0, count - 1]);
    const hosts = namedAxis(job.nodes.map(node => node.host ?? ''));
    hosts.ticks = hosts.ticks.filter((_, i) => i % Math.ceil(count / 12) === 0);
    const marks = ({left, right, top, bottom}) => svg('image', {
        href: address,
        x: left,
        y: top,
        width: right - left,
        height: bottom - top,
        preserveAspectRatio: 'none',
        style: many ? '' : 'image-rendering:pixelated',
    });
    const tip = (seconds, y) => {
        const node = job.nodes[index(y)];
        return `${node.host} at ${duration(seconds)}: ${watts(nodePowerAt(node, seconds))}`;
    };
    const map = plot({
        across: timeAxis(job.elapsed_s),
        up: hosts,
        height: 40 + Math.min(260, 22 * count),
        marks,
        tip,
        onclick: (_, y) => choose(index(y)),
    });
    return isKnown(low) &&
        card('Power of every node', 'Click a node to see its sockets.', map,
             heatKey(watts(low), watts(high)));
}

function warningsCard(job) {
    const warned = job.nodes.filter(node => node.warning);
    return warned.length > 0 &&
        card('Warnings', `From ${counted(warned.length, 'node')}.`, table(warned, [
                 textColumn('Node', node => node.host),
                 textColumn('Warning', node => node.warning),
             ]));
}

function showJob(job) {
    const coloured =
        job.reasons.map(row => row.reason).filter(reason => reason !== 'reference window');
    const colourOf = reason =>
        coloured.includes(reason) ? hue(3 * coloured.indexOf(reason)) : 'var(--neutral)';
    const node = nodeViewer(job, colourOf);
    const started = job.started && new Date(1000 * job.started).toLocaleString('en-GB', {
        dateStyle: 'medium',
        timeStyle: 'short'
    });
    const some = job.ranks_seen < job.ranks ? `${fixed(job.ranks_seen)} of ` : '';
    const facts = [
        `job ${job.job}`, started,
        `${some}${counted(job.ranks, 'rank')} on ${counted(job.nodes.length, 'node')}`,
        `policy ${job.policy}`
    ];
    return [
        heading('job', [job.application ?? 'A job', job.finished === false && badge('unfinished')],
                facts, jobVerdict(job)),
        jobTiles(job),
        warningsCard(job),
        job.nodes.length > 1 && nodesCard(job, node.choose),
        node.sockets,
        pair(reasonsCard(job, colourOf), ranksCard(job)),
        node.facts,
    ];
}
