"""Checks the JSON of pcap-mpi energy against the paper's method, done again in NumPy.

It takes the same options. As in the paper, and unlike the C code, it scales everything to [0, 1]
and solves on the rows themselves.
"""

import argparse
import csv
import itertools
import json
import sys

import numpy as np

FORMS = ["mz", "gl", "lz", "lrg"]


def solve(x, y):
    """The constant, then the slopes."""
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y, rcond=None)[0]


def rmse(misses):
    return 100 * np.sqrt(np.mean(misses**2)) if len(misses) else None


def scaled(values, like):
    return (values - like.min(0)) / np.ptp(like, axis=0)


def split_mix(seed, count):
    bits = np.uint64(seed) + np.arange(1, count + 1, dtype="u8") * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return [int(word) >> 32 for word in bits]


def draw_tests(zones, seed):
    left = np.bincount(zones, minlength=16).tolist()
    wanted, tests = [(3 * points + 5) // 10 for points in left], []
    for zone, word in zip(zones, split_mix(seed, len(zones))):
        tests.append(word * left[zone] >> 32 < wanted[zone])
        left[zone] -= 1
        wanted[zone] -= tests[-1]
    return np.array(tests)


def feature(name, data, fitted_on):
    """A column of scaled data, whose last column is the target."""
    if name != "L":
        return data[:, names.index(name)]
    return data[:, parts] @ solve(fitted_on[:, parts], fitted_on[:, -1])[1:]


class Grid:
    def __init__(self, data):
        self.data = data
        at = self.place(data)
        self.inner = np.array([[0.25] * 2, [0.5] * 2, [0.75] * 2])
        if options.edges == "quantile":
            self.inner = np.quantile(at, self.inner[:, 0], axis=0, method="inverted_cdf")

    def unscaled(self, data):
        return np.column_stack([feature(name, data, self.data) for name in result["features"]])

    def place(self, data):
        return scaled(self.unscaled(data), self.unscaled(self.data))

    def zones(self, data):
        # A row that is an edge must not cross it by rounding.
        return (self.place(data)[:, None] > self.inner + 1e-14).sum(1) @ [1, 4]


def misses(grid, train, test):
    x, y, at = grid.place(train), train[:, -1], grid.place(test)
    homes, zones = grid.zones(train), grid.zones(test)
    whole, every = solve(x, y), solve(train[:, :-1], y)
    gl = whole[0] + at @ whole[1:]
    mz, lz = gl.copy(), gl.copy()
    for zone in set(homes):
        own_x, own_y, here = x[homes == zone], y[homes == zone], zones == zone
        mz[here] = own_y.mean() + (at[here] - at[here].clip(0, 1)) @ whole[1:]
        slopes = solve(own_x, own_y)[1:] if len(own_y) >= 8 else whole[1:]
        spread = np.ptp(own_x, axis=0)
        within = at[here].clip(own_x.min(0) - spread, own_x.max(0) + spread).clip(0, 1)
        lz[here] = own_y.mean() + (within - own_x.mean(0)) @ slopes
        lz[here] += (at[here] - within) @ whole[1:]
    predictions = mz, gl, lz, every[0] + test[:, :-1] @ every[1:]
    return {form: guess - test[:, -1] for form, guess in zip(FORMS, predictions)}


def agree(what, theirs, ours):
    theirs, ours = np.array(theirs, float), np.array(ours, float)
    np.testing.assert_allclose(theirs, ours, rtol=1e-6, err_msg=what)


def check_split(trace, raw):
    data = scaled(raw, raw)
    grid = Grid(data)
    zones = grid.zones(data)
    tests = draw_tests(zones, options.seed)
    members = [data[zones == zone, -1] for zone in range(16)]
    agree("points", trace["points"], [len(y) for y in members])
    agree("mean", trace["mean_scaled"], [y.mean() if len(y) else None for y in members])
    for form, missed in misses(grid, data[~tests], data[tests]).items():
        model = trace["models"][form]
        by_zone = [rmse(missed[zones[tests] == zone]) for zone in range(16)]
        star = {z: by_zone[z] / members[z].max() for z in range(16) if by_zone[z] is not None}
        agree(f"{form} rmse_g", model["rmse_g"], rmse(missed))
        agree(f"{form} rmse_z", model["rmse_z"], by_zone)
        agree(f"{form} mean", model["mean_rmse_z"], np.mean([by_zone[zone] for zone in star]))
        agree(f"{form} rmse_z*", model["rmse_z_star"], [star.get(zone) for zone in range(16)])
        agree(f"{form} best", model["best_zones"], sorted(star, key=star.get)[:3])
        agree(f"{form} worst", model["worst_zones"], sorted(star, key=star.get)[:-4:-1])

    span = np.ptp(raw, axis=0)
    slopes = solve(data[~tests, :-1], data[~tests, -1])[1:] * span[-1] / span[:-1]
    agree("lrg slopes", trace["models"]["lrg"]["coefficients"]["slopes"], slopes)
    if parts:
        weights = solve(data[:, parts], data[:, -1])[1:]
        agree("L scaled", trace["combined"]["scaled_weights"], weights)
        agree("L", trace["combined"]["weights"], weights * span[-1] / span[parts])


def check_held_out(trace, raw, groups):
    data = scaled(raw, raw)
    order = list(dict.fromkeys(groups))
    folds = np.array([order.index(group) % 10 for group in groups])
    if options.blocks:
        folds = np.arange(len(data)) * options.blocks // len(data)
    splits = [(data[folds != fold], data[folds == fold]) for fold in set(folds)]
    rounds = [misses(Grid(train), train, test) for train, test in splits]
    for form in FORMS:
        missed = np.concatenate([one[form] for one in rounds])
        agree(f"{form} held out", trace["models"][form]["held_out_rmse_g"], rmse(missed))


def check_transfer(transfer, source, target):
    train = scaled(source, source)
    plain = misses(Grid(train), train, scaled(target, source))
    rescaled = misses(Grid(train), train, scaled(target, target))
    for form, model in transfer["models"].items():
        ratio = np.ptp(source[:, -1]) / np.ptp(target[:, -1])
        agree(f"{form} transfer", model["rmse_g"], rmse(plain[form]) * ratio)
        agree(f"{form} rescaled", model["rescaled_rmse_g"], rmse(rescaled[form]))


def check_ranking(traces):
    def error(pair, data):
        x = np.column_stack([feature(name, data, data) for name in pair])
        fit = solve(x, data[:, -1])
        return rmse(fit[0] + x @ fit[1:] - data[:, -1])

    pairs = list(itertools.combinations(names, 2))
    pairs += [(name, "L") for i, name in enumerate(names) if parts and i not in parts]
    errors = {frozenset(p): np.mean([error(p, scaled(t, t)) for t in traces]) for p in pairs}
    ranking = [frozenset(entry["features"]) for entry in result["ranking"]]
    assert ranking == sorted(errors, key=errors.get)
    agree("ranking", [entry["rmse_g"] for entry in result["ranking"]], sorted(errors.values()))
    assert options.features or frozenset(result["features"]) == ranking[0]


parser = argparse.ArgumentParser()
for option in "target", "features", "candidates", "edges", "by", "group":
    parser.add_argument(f"--{option}")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--blocks", type=int)
parser.add_argument("table", type=argparse.FileType())
options, result = parser.parse_args(), json.load(sys.stdin)

names, rows = result["candidates"], list(csv.DictReader(options.table))
parts = [names.index(name) for name in ("l2_misses", "l3_misses") if name in names]
raws = {}
for trace in result["traces"]:
    own = [row for row in rows if not options.by or row[options.by] == trace["name"]]
    raw = np.array([[row[name] for name in names + [options.target]] for row in own], float)
    raws[trace["name"]] = raw
    check_split(trace, raw)
    if options.group or options.blocks:
        check_held_out(trace, raw, [row.get(options.group) for row in own])
assert sum(map(len, raws.values())) == len(rows)
assert len(result["transfers"]) == len(raws) * (len(raws) - 1)
for transfer in result["transfers"]:
    check_transfer(transfer, raws[transfer["from"]], raws[transfer["to"]])
check_ranking(raws.values())

judge = "held_out_rmse_g" if options.group or options.blocks else "rmse_g"
for form, key in itertools.product(FORMS, {judge, "rmse_g"}):
    mean = np.mean([trace["models"][form][key] for trace in result["traces"]])
    agree(f"{form} {key} of all", result["models"][form][key], mean)
assert result["best"] == min(FORMS, key=lambda form: result["models"][form][judge])
