// Runs after a page's own script. It points at everything, clicks what can be clicked, and replaces
// the page with what it saw, as JSON.

function pointAt(target, type) {
    const {left, top, width, height} = target.getBoundingClientRect();
    const place = {clientX: left + 0.7 * width, clientY: top + 0.7 * height};
    target.dispatchEvent(new MouseEvent(type, {...place, bubbles: true}));
}

function tipOf(target) {
    pointAt(target, 'pointermove');
    return document.getElementById('tip')?.textContent;
}

function inspect(part) {
    const all = selector => [...part.querySelectorAll(selector)];
    return {
        text: part.textContent,
        marks: all('svg :is(path, circle, rect, image):not([fill=transparent])').length,
        tips: all('svg *').filter(node => node.tipAt).map(tipOf),
    };
}

function probe() {
    const drawnMs = performance.now();
    document.querySelectorAll('[cursor=pointer]').forEach(node => pointAt(node, 'click'));
    const articles = [...document.querySelectorAll('article')];
    const cards = [...document.querySelectorAll('.card')].map(
        card => [card.querySelector('h2').firstChild.data, inspect(card)]);
    const everything = articles.map(article => article.outerHTML + inspect(article).tips)
                           .join('')
                           .replace(/base64,[^"]*/g, '');
    return {
        drawnMs,
        title: document.title,
        headings: [...document.querySelectorAll('header')].map(header => header.textContent),
        tiles: [...document.querySelectorAll('.tile')].map(tile => tile.textContent),
        cards: Object.fromEntries(cards),
        faults: [
            ...[...document.querySelectorAll('.failure, img')].map(node => node.outerHTML),
            ...everything.match(/.{0,40}(NaN|undefined|Infinity|\[object|\bnull\b).{0,40}/g) ?? [],
            ...performance.getEntriesByType('resource').map(entry => entry.name),
            ...document.documentElement.scrollWidth > innerWidth ? ['wider than the window'] : [],
        ],
    };
}

document.documentElement.textContent = btoa(unescape(encodeURIComponent(JSON.stringify(probe()))));
