// Numbers as words. What was not measured is null, and reads as a dash.

const origins = ['simulated', 'estimated'];

const isKnown = Number.isFinite;
const sum = numbers => numbers.reduce((total, number) => total + (number ?? 0), 0);
const greatest = numbers => numbers.filter(isKnown).reduce((a, b) => Math.max(a, b), -Infinity);
const least = numbers => numbers.filter(isKnown).reduce((a, b) => Math.min(a, b), Infinity);
const clamp = (number, [low, high]) => Math.max(low, Math.min(high, number));

const digitFormats = [0, 1, 2, 3, 4].map(decimals => new Intl.NumberFormat('en', {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: 'negative'
}));

function fixed(number, decimals = 0, unit = '') {
    return isKnown(number) ? digitFormats[decimals].format(number).replace('-', '−') + unit : '–';
}

// With three significant digits, or all those before the point.
function brief(number, unit = '') {
    const decimals = 2 - Math.floor(Math.log10(Math.abs(number) || 100));
    return decimals > 4 ? number.toExponential(2) + unit
                        : fixed(number, Math.max(0, decimals), unit);
}

const percent = number => fixed(number, 1, '%');
const watts = number => fixed(number, 0, ' W');
const share = fraction => percent(isKnown(fraction) ? 100 * fraction : null);
const counted = (count, noun) => `${fixed(count)} ${noun}${count === 1 ? '' : 's'}`;

// Each unit is [name, size, the least amount that it is used for], from the largest down.
const timeUnits = [['h', 3600, 7200], ['min', 60, 300], ['s', 1, 0]];
const energyUnits = [['MWh', 3.6e9, 3.6e9], ['kWh', 3.6e6, 3.6e6], ['kJ', 1e3, 1e3], ['J', 1, 0]];
const powerUnits = [['MW', 1e6, 2e6], ['kW', 1e3, 1e4], ['W', 1, 0]];

function unitFor(amount, units) {
    const [name, size] = units.find(unit => Math.abs(amount) >= unit[2]) ?? units.at(-1);
    return {name, size};
}

function measure(amount, units) {
    const unit = unitFor(amount, units);
    return isKnown(amount) ? brief(amount / unit.size, ' ' + unit.name) : '–';
}

const duration = seconds => measure(seconds, timeUnits);
const energy = joules => measure(joules, energyUnits);
const power = amount => measure(amount, powerUnits);

// Two or three noisy runs can give an interval with ends in the millions.
function span(estimate) {
    const end = value =>
        Math.abs(value) < 1000 ? fixed(value, 1) : `beyond ${fixed(999 * Math.sign(value))}`;
    return isKnown(estimate?.low) ? `${end(estimate.low)} to ${end(estimate.high)}` : '';
}
