"""energy_trace.py ROWS SEED: prints a skewed trace of two nodes and twelve applications."""

import sys

import numpy as np

rows, random = int(sys.argv[1]), np.random.default_rng(int(sys.argv[2]))
node, application = random.integers(2, size=rows), random.integers(12, size=rows)
time = random.uniform(1, 3, rows)
cycles = 1e11 * time * random.uniform(0.05, 1, rows)
l2, l3 = (size * random.random(rows) ** 3 for size in (4e9, 9e8))
instructions = cycles * random.uniform(0.3, 3, rows)
energy = (1 + node) * (2e-9 * cycles + 150 * np.log1p(l2 / 1e9 + l3 / 3e8)) + 4 * application
energy += 20 * time + random.normal(0, 5, rows)
print("node,app,instructions,l3_misses,l2_misses,cycles,time_s,energy_j")
columns = [node, application, instructions, l3, l2, cycles, time, energy]
np.savetxt(sys.stdout, np.column_stack(columns), "n%d,a%d" + ",%.9g" * 6)
