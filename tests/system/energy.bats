#!/usr/bin/env bats
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"

PUBLIC=$ROOT/../shared/data

trace() {
    /usr/bin/python3 "$ROOT/tests/oracle/energy_trace.py" "$@" >trace.csv
}

# agrees OPTION... TABLE: NumPy gets every figure of result.json too.
agrees() {
    pcap-mpi energy --json "$@" >result.json
    OPENBLAS_NUM_THREADS=1 /usr/bin/python3 "$ROOT/tests/oracle/energy.py" "$@" <result.json
}

# lattice EXPRESSION [CONDITION]: prints e = EXPRESSION for whole x and y from 0 to 40.
lattice() {
    awk "BEGIN { print \"x,y,e\"; for (x = 0; x <= 40; x++) for (y = 0; y <= 40; y++)
        if (${2:-1}) print x \",\" y \",\" ($1) }"
}

# predicts MODEL X,Y VALUE
predicts() {
    printf 'x,y\n%s\n' "$2" | pcap-mpi predict "$1" - >prediction.json
    holds prediction.json "(. - $3 | fabs) < 1e-3"
}

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    run "-$1" pcap-mpi energy "${@:3}"
    [[ $output == *"$2"* ]]
}

@test "NumPy agrees on the ranking, L, the zones, applications held out and other nodes" {
    trace 3000 1
    agrees --target energy_j --by node --group app trace.csv
    holds result.json '.features == ["cycles", "L"] and .validation == "held_out"'
    agrees --target energy_j --edges quantile --seed 7 --blocks 4 --features time_s,L trace.csv
}

@test "NumPy agrees where zones are thin or empty" {
    trace 90 2
    agrees --target energy_j --features cycles,l3_misses --group app trace.csv
    holds result.json '.traces[0].training_points | any(. == 0) and any(. > 0 and . < 8) and any(. >= 8)'
}

@test "NumPy agrees on the public measurements" {
    [[ -d $PUBLIC ]] || skip "the public measurements are not in $PUBLIC"
    for edges in equal quantile; do
        agrees --target pkg_energy_j --by cpu --group app --edges "$edges" \
            --candidates cycles,instructions,dp_flops,dram_read_gb,dram_write_gb \
            "$PUBLIC/spechpc-energy.csv"
        agrees --target pkg_power_w --features cycles_per_s,cache_misses_per_s --blocks 10 \
            --candidates instructions_per_s --edges "$edges" "$PUBLIC/haswell-power-trace.csv"
    done
}

@test "zones have the paper's edges and numbers, and coefficients are in the data's units" {
    lattice '(x > 30 && y <= 10) ? 7 + 5 * x - y : 100 + 2 * x + 3 * y' >trace.csv
    pcap-mpi energy --target e --features x,y --json trace.csv >result.json
    holds result.json '.format == 1 and .kind == "energy" and .best == "lz" and
        .models.lz.rmse_g < 1e-6 and .models.gl.rmse_g > 1 and .models.mz.rmse_g > 1'
    holds result.json '.traces[0] | .edges[0] == [0, 10, 20, 30, 40] and
        .points[0:6] == [121, 110, 110, 110, 110, 100] and .training_points[5] == 70 and
        (.models.lz.coefficients[3, 12] | [.constant, .slopes[]] | map(. * 1e6 | round / 1e6) |
            IN([7, 5, -1], [100, 2, 3])) and .models.lz.coefficients[3].constant < 8'
}

@test "the seed alone decides the split" {
    trace 500 3
    for run in 1 1.again 2; do
        pcap-mpi energy --target energy_j --seed "${run%.*}" trace.csv >"$run"
    done
    cmp 1 1.again
    run -1 cmp 1 2
}

@test "collinear features share a slope, and a constant one gets none" {
    lattice '10 + 4 * x' | awk -F, '{ print $1 "," (NR > 1 ? 2 * $1 ",5" : "y,c") "," $3 }' >trace.csv
    pcap-mpi energy --target e --features x,y --json trace.csv >result.json
    holds result.json '[.models[].rmse_g][1:] | all(. < 1e-6)'
    holds result.json '.traces[0].models.lrg.coefficients.slopes | map(. * 1e6 | round) ==
        [2000000, 1000000, 0]'
    pcap-mpi energy --target e --features x,c --json trace.csv >result.json
    holds result.json '.best == "gl" and (.traces[0].points[4:] | add) == 0'
}

@test "a saved model answers in empty zones and beyond its range" {
    lattice '100 + 2 * x + 3 * y' 'x <= 20 || y <= 20' >trace.csv
    for model in mz gl lz lrg; do
        pcap-mpi energy --target e --features x,y --model $model -o $model trace.csv
        predicts $model 35,35 275
    done
    predicts lz 100,-10 270
    predicts mz 3,8 125
    predicts mz -10,8 105
}

@test "heat maps reach the terminal and the page, and names stay text" {
    lattice 'x * y' | sed $'1s/x/<\/script>\e[2J/' >trace.csv
    run -0 pcap-mpi energy --target e --html page.html trace.csv
    [[ $output == *'Points'*'Mean, scaled'*'LZ: RMSE_Z*'*'LZ wins'* && $output != *$'\e'* ]]
    [[ $output == *'|   121#   110#   110#   110#'* ]]
    grep -q '"rmse_z_star"' page.html
    run -1 grep -F '</script>\u001' page.html
}

@test "columns that give the answer away, or have many gaps, are features only if named" {
    lattice 'x + y * y' | awk '{ print $0 "," (NR == 1 ? "dram_power,rare" : NR "," (NR % 2 ? NR : "")) }' |
        sed '5s/^0//' >trace.csv
    pcap-mpi energy --target e --json trace.csv >result.json 2>stderr
    holds result.json '.candidates == ["x", "y"] and .traces[0].rows == 1680'
    grep -q "'dram_power' (gives the answer away), 'rare' (many gaps)" stderr
    grep -q "1 of 1681 rows have an empty cell, as column 'x' has on line 5" stderr
    pcap-mpi energy --target e --features rare,dram_power --json trace.csv >result.json
    holds result.json '.traces[0].rows == 839'
}

@test "bad requests and bad tables are refused with the cause" {
    lattice 'x + y' >good.csv
    refuses 2 'with --target' good.csv
    refuses 2 'takes two columns' --target e --features x good.csv
    refuses 1 "no column 'z'" --target e --features x,z good.csv
    refuses 1 "'x' is named twice" --target e --features x,x good.csv
    refuses 1 'both the target and a feature' --target e --features x,e good.csv
    refuses 1 'name them with --combine' --target e --features x,L good.csv
    refuses 1 'would overwrite the input' --target e --html good.csv good.csv
    refuses 1 'is of one trace' --target e -o model good.csv good.csv
    refuses 1 "line 2: 'x' must be above 0" --target e --per-second x --features x,y good.csv
    sed '9s/^0/oops/' good.csv >bad.csv
    refuses 1 "bad.csv: line 9: 'oops' in column 'x'" --target e bad.csv
    sed '9s/^0/1e300/' good.csv >bad.csv
    refuses 1 'bad.csv: line 9: 1e+300' --target e bad.csv
    head -n 6 good.csv >bad.csv
    refuses 1 'has 5 whole rows' --target e bad.csv
    lattice 3 >bad.csv
    refuses 1 'nothing to fit' --target e bad.csv
}
