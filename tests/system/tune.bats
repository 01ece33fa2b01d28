#!/usr/bin/env bats
load common
load learning

forests=(pcap-mpi tune --target label_cap_w --trees "20,5" --depth "1,8" data.csv)
networks=(pcap-mpi tune --target label_cap_w --kind mlp --trials 24 --epochs 10 --widths "8,32"
    --layer-counts "1,2" data.csv)

# crew SIZE COMMAND...: starts the command as srun would.
crew() {
    local rank processes=()
    for ((rank = $1 - 1; rank >= 0; rank--)); do
        SLURM_PROCID=$rank SLURM_STEP_NUM_TASKS=$1 "${@:2}" 3>&- &
        processes+=($!)
    done
    for process in "${processes[@]}"; do
        wait "$process" || return
    done
}

@test "the grid is ranked, and its best recipe is what train would make" {
    make_table 300 >data.csv
    "${forests[@]}" --shuffle -o best >trials.csv
    [ "$(wc -l <trials.csv)" = 9 ]
    tail -n +2 trials.csv | sort -c -g
    read -ra recipe < <(sed -n 2p trials.csv | cut -d, -f3)
    [[ ${recipe[*]} == *"--depth 8"* ]]
    pcap-mpi "${recipe[@]}" --target label_cap_w -o again data.csv
    cmp best again
}

@test "the grid's error is that of evaluate, on the same folds" {
    make_table 300 >data.csv
    error=$("${forests[@]}" -o best | grep -e '--trees 5 --depth 8 --split-features all' | cut -d, -f1)
    pcap-mpi evaluate --target label_cap_w --trees 5 --depth 8 --folds 3 --json data.csv >report.json
    holds report.json ".left_out.model.mae - $error | fabs < 1e-5"
}

@test "successive halving stops most networks early, and keeps a good one" {
    make_table 300 >data.csv
    run -0 "${networks[@]}" --shuffle -o best
    [[ $output == *"24 of 24 networks reached epoch 2"* ]]
    [[ $output =~ \ [3-9]\ of\ 24\ networks\ reached\ epoch\ 8 ]]
    [[ $output =~ \ [1-4]\ of\ 24\ networks\ reached\ epoch\ 10 ]]
    pcap-mpi evaluate --model best --json data.csv >report.json
    holds report.json '.given.model.mae < 4'
}

@test "threads and processes share the trials, and change nothing" {
    make_table 300 >data.csv
    for kind in forests networks; do
        declare -n tune=$kind
        "${tune[@]}" --threads 1 -o alone >alone.csv
        "${tune[@]}" --threads 5 -o threads | cmp - alone.csv
        crew 3 "${tune[@]}" --threads 2 -o shared >shared.csv
        cmp shared.csv alone.csv
        cmp shared alone
        [ ! -e shared.resume ]
    done
}

@test "a killed search resumes with another number of processes" {
    make_table 300 >data.csv
    interrupt 32 score-0 "${networks[@]}" --threads 1 -o resumed
    crew 2 "${networks[@]}" -o resumed >resumed.csv 2>messages
    grep -q resuming messages
    "${networks[@]}" -o fresh | cmp - resumed.csv
    cmp resumed fresh
}
