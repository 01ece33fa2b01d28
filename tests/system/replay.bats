#!/usr/bin/env bats
# pcap-mpi replay, and through it a seeded subset of what docs/auto.md claims.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"

BUDGETS=(--slowdown 2 --slowdown 5 --slowdown 10)

# score ARGUMENT...: replays auto and the oracle, and keeps the table's rows in ./rows.
score() {
    pcap-mpi replay --no-rivals "$@" | grep '^| ' | tail -n +2 | tr -d '|/%W' >rows
    cat rows
}

# Counted from the end: auto's saving and slowdown, the oracle's, share, over, covered.
each_row() {
    awk "{ saving = \$(NF - 6); slowdown = \$(NF - 5); share = \$(NF - 2); over = \$(NF - 1)
           covered = \$NF; if (!($1)) exit 1 } END { if (!NR) exit 1 }" "${2:-rows}"
}

last_row() {
    each_row "$1" <(tail -n 1 rows)
}

@test "steady jobs get 85% of the oracle's saving, within the budget" {
    score steady --seeds 10 "${BUDGETS[@]}"
    last_row 'share >= 85 && over <= 1 && covered >= 90'
    each_row 'saving >= -0.5'
}

@test "long steady jobs get 92%" {
    score steady/memory steady/mixed steady/insensitive --seeds 3 --intervals 3600
    last_row 'share >= 92 && over == 0'
}

@test "phased, drifting and imbalanced jobs get 80%" {
    for group in phased drifting imbalanced; do
        score $group --seeds 20 "${BUDGETS[@]}"
        last_row 'share >= 80 && over <= 1 && covered >= 90'
    done
}

@test "noisy, hybrid and short jobs keep the budget" {
    score rough --seeds 20
    last_row 'over <= 1'
    each_row 'saving >= -0.5'
    score steady phased drifting imbalanced rough --seeds 20 --intervals 30 "${BUDGETS[@]}"
    last_row 'over <= 1'
}

@test "nodes with skewed clocks keep the budget, and use the slack that no fixed cap can" {
    score cluster --nodes 12 --seeds 3
    each_row 'over == 0 && saving >= -0.5'
    score cluster/mixed cluster/imbalanced cluster/talkative --nodes 12 --seeds 6 "${BUDGETS[@]}"
    last_row 'share >= 80 && covered >= 90'
}

@test "the thesis's workloads save 9.5% within 5%" {
    score thesis --sockets --seeds 10
    last_row 'saving >= 9.5 && over <= 2'
}

@test "wrong advice costs neither the budget nor the saving" {
    score steady --advice wrong --seeds 50
    last_row 'share >= 85 && over <= 1'
}

@test "the measured sweeps get 80% on each machine" {
    local data=$ROOT/../shared/data
    [[ -d $data ]] || skip "no measured sweeps in ../shared/data"
    score --curves "$data/cascadelake-sweep-runs.csv" --skip '*/repeat' --seeds 5 "${BUDGETS[@]}"
    last_row 'share >= 80 && over <= 1'
    score --curves "$data/skylake-sweep-runs.csv" --skip 'npb-[im][sg].[CD]' --skip npb-ep.C \
        --skip npb-ft.B --seeds 15 "${BUDGETS[@]}"
    last_row 'share >= 80 && over <= 1'
}

@test "on a user's curve the oracle finds what arithmetic does" {
    printf 'cap_w,time_s,power_w\n200,50,200\n100,55,100\n100,99,100\n100,54,100\n' >mine.csv
    run -0 pcap-mpi replay --curves mine.csv --sockets --noise 0
    [[ $output == *"best fixed"*predict*golden*auto*oracle*"not run on hardware"* ]]
    # 5% slower at 150 W: 1 - 1.05 x 0.75.
    grep -E '^\| curve .* 21\.[0-3][0-9] /  [45]\.[90] \|' <<<"$output"
}

@test "a seed gives the same timeline, with a reason for each cap" {
    pcap-mpi replay phased/two --trace 3 >first.csv
    pcap-mpi replay phased/two --trace 3 | cmp - first.csv
    grep -q ',reference window$' first.csv
    grep -q ',the deepest cap within the budget$' first.csv
}

@test "the number of threads does not change the result" {
    pcap-mpi replay phased/two cluster/mixed --nodes 4 --seeds 5 --threads 1 >alone.txt
    pcap-mpi replay phased/two cluster/mixed --nodes 4 --seeds 5 --threads 3 | cmp - alone.txt
}

@test "bad curves and names are refused with their cause" {
    printf 'cap_w,time_s,power_w\n200,50,200\n100,-1,100\n' >bad.csv
    run -1 pcap-mpi replay --curves bad.csv
    [[ $output == *"bad.csv:3: time_s must be a positive number"* ]]
    printf 'app,cap_w,time_s,power_w\nlone,200,50,200\n' >bad.csv
    run -1 pcap-mpi replay --curves bad.csv
    [[ $output == *"lone needs runs at two caps or more"* ]]
    printf 'cap_w,time_s\n200,50\n' >bad.csv
    run -1 pcap-mpi replay --curves bad.csv
    [[ $output == *power_w* ]]
    run -1 pcap-mpi replay stedy
    [[ $output == *"no workload matches 'stedy'"* ]]
    run -2 pcap-mpi replay --nodes 0
}
