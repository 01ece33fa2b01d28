// Shows each result with the function for its kind, which returns the parts of an article.

// Simulated and estimated figures say so on every card, since people crop screenshots.
function markOrigin(article, result) {
    for (const origin of origins.filter(key => result[key] === true))
        for (const title of article.querySelectorAll('h1, h2')) title.append(badge(origin));
}

function showResult(result) {
    const kinds = {
        job: showJob,
        site: showSite,
        benchmark: showBenchmark,
        forest: showEvaluation,
        mlp: showEvaluation,
        tuning: showTuning,
        clusters: showClusters,
        energy: showEnergy
    };
    const article = html('article', {}, kinds[result.kind](result));
    markOrigin(article, result);
    return article;
}

function followPointer(tip, event) {
    const text = event.target.tipAt?.(event);
    tip.hidden = !text;
    tip.textContent = text;
    const flipped = event.clientX + tip.offsetWidth + 24 > innerWidth;
    tip.style.left = `${Math.max(0, event.clientX + (flipped ? -14 - tip.offsetWidth : 14))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

function showPage() {
    addEventListener('error',
                     event => document.body.prepend(
                         html('p', {class: 'failure'},
                              `These results are not as pcap-mpi writes them: ${event.message}`)));
    const results = [JSON.parse(document.getElementById('results').textContent)].flat();
    const tip = html('div', {id: 'tip', hidden: ''});
    for (const result of results) document.body.append(showResult(result));
    document.body.append(html('footer', {}, 'Made by pcap-mpi. This file needs no network.'), tip);
    document.title = `${document.querySelector('h1').firstChild.textContent} · pcap-mpi`;
    drawCharts();
    addEventListener('resize', drawCharts);
    addEventListener('pointermove', event => followPointer(tip, event));
}
