// Many jobs: what a site used and saved.

const joulesOf = kwh => isKnown(kwh) ? 3.6e6 * kwh : null;
const originOf = row => origins.filter(key => row[key]).join(', ');
const withOrigin = (name, row) => originOf(row) ? `${name} (${originOf(row)})` : name;
const kwh = amount => energy(joulesOf(amount));
const usedAndSaved = row =>
    `${kwh(row.energy_kwh)} used, ${kwh(row.saved?.kwh)} saved, in ${counted(row.jobs, 'job')}`;
const savedKey = () => legend([['var(--power)', 'used'], ['var(--good)', 'saved']]);

// Where a row's bars of used and of saved energy end, in joules.
const stackOf =
    row => [row.energy_kwh ?? 0, (row.energy_kwh ?? 0) + Math.max(0, row.saved?.kwh ?? 0)].map(
        joulesOf);

function energyAxis(rows) {
    const most = greatest(rows.map(row => stackOf(row)[1]));
    return axis('energy', [0, most], {unit: unitFor(most, energyUnits), count: 4});
}

function siteTiles(total) {
    const worst = total.worst_slowdown;
    return tiles(
        tile(withOrigin('Used, sockets', total), kwh(total.energy_kwh),
             `${counted(total.jobs, 'job')}, ${brief(total.node_hours)} node hours` +
                 (total.unfinished ? `; ${fixed(total.unfinished)} unfinished` : '')),
        tile(withOrigin('Saved', total), kwh(total.saved?.kwh),
             `in the ${counted(total.jobs_with_saving, 'job')} that measured it`,
             {colour: 'var(--good)'}),
        total.saving &&
            estimateTile(withOrigin('Saving in those jobs', total), total.saving, 'var(--good)'),
        worst &&
            tile(withOrigin('Worst slowdown', total), percent(worst.percent),
                 `job ${total.worst_job}; ${counted(total.over_budget, 'job')} over budget`,
                 {colour: total.over_budget ? 'var(--bad)' : 'var(--time)'}));
}

function applicationBars(applications) {
    const rows = applications.slice(0, 12),
          names = rows.map(row => withOrigin(row.application ?? 'unnamed', row));
    return card('Energy by application',
                rows.length < applications.length
                    ? `The ${rows.length} that used most.`
                    : 'What the sockets used, and would have used on top without caps.',
                rowPlot(names, energyAxis(rows),
                        ({x}, i, y) => {
                            const [used, uncapped] = stackOf(rows[i]);
                            return [
                                box(x(0), y - 8, x(used), y + 8, 'var(--power)'),
                                box(x(used), y - 8, x(uncapped), y + 8, 'var(--good)')
                            ];
                        },
                        i => `${names[i]}\n${usedAndSaved(rows[i])}`),
                savedKey());
}

const dayName =
    new Intl.DateTimeFormat('en-GB', {day: 'numeric', month: 'short', timeZone: 'UTC'}).format;

// Simulated jobs count only where there are no others.
function dayBars(site, height) {
    const dayMs = 86400e3, dated = site.days.filter(row => row.day);
    const measured = dated.filter(row => !row.simulated), rows = measured.length ? measured : dated;
    if (rows.length === 0) return null;
    const first = least(rows.map(row => Date.parse(row.day)));
    const place = row => (Date.parse(row.day) - first) / dayMs;
    const names =
        Array.from({length: greatest(rows.map(place)) + 1}, (_, i) => dayName(first + i * dayMs));
    const marks = ({x, y}) => rows.map(row => {
        const [used, uncapped] = stackOf(row), half = Math.min(24, 0.4 * (x(1) - x(0)));
        const [left, right] = [x(place(row)) - half, x(place(row)) + half];
        return [
            box(left, y(0), right, y(used), 'var(--power)'),
            box(left, y(used), right, y(uncapped), 'var(--good)')
        ];
    });
    const tip = day => {
        const row = rows.find(each => place(each) === Math.round(day));
        return row && `${row.day}\n${usedAndSaved(row)}`;
    };
    const title =
        ['Energy by day', origins.map(origin => rows.some(row => row[origin]) && badge(origin))];
    const words = [
        'By the day on which a job started.',
        rows.length < dated.length && ' Simulated jobs are left out.'
    ];
    return card(title, words,
                plot({across: namedAxis(names), up: energyAxis(rows), height, marks, tip}),
                savedKey());
}

function applicationsTable(site) {
    return card('Applications',
                'Savings come from the jobs that measured theirs, with 95% intervals.',
                table(site.applications, [
                    textColumn('Application', row => withOrigin(row.application ?? 'unnamed', row)),
                    numberColumn('Jobs', row => fixed(row.jobs)),
                    numberColumn('Node hours', row => brief(row.node_hours)),
                    numberColumn('Used', row => kwh(row.energy_kwh)),
                    numberColumn('Saved', row => kwh(row.saved?.kwh)),
                    numberColumn('Saving', row => estimateCell(row.saving)),
                    numberColumn('Worst slowdown', row => estimateCell(row.worst_slowdown)),
                    numberColumn('Over budget', row => fixed(row.over_budget)),
                ]));
}

function slowestJobs(jobs) {
    const columns = [
        textColumn('Application', job => withOrigin(job.application ?? 'unnamed', job)),
        numberColumn('Nodes', job => fixed(job.nodes)),
        numberColumn('Saving', job => estimateCell(job.saving)),
        numberColumn('Slowdown', job => estimateCell(job.slowdown)),
        numberColumn('Budget', job => percent(job.budget_percent)),
        textColumn('File', job => soft(job.file)),
    ];
    return jobs.length > 0 &&
        card('The jobs that were slowed most', 'Give a file to pcap-mpi report to see why.',
             table(jobs, columns));
}

function showSite(site) {
    const days = site.days.map(row => row.day).filter(Boolean).sort();
    const period = days[0] === days.at(-1) ? days[0] : `${days[0]} to ${days.at(-1)}`;
    const names = new Set(site.applications.map(row => row.application));
    return [
        heading('site', counted(sum(site.totals.map(total => total.jobs)), 'job'),
                [period, counted(names.size, 'application')]),
        site.totals.map(siteTiles),
        pair(applicationBars(site.applications),
             dayBars(site, Math.max(200, 44 + 26 * Math.min(12, site.applications.length)))),
        applicationsTable(site),
        slowestJobs(site.slowest),
    ];
}
