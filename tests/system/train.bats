#!/usr/bin/env bats
load common
load learning

train() {
    pcap-mpi train --target label_cap_w "$@"
}

# metadata MODEL: writes the model's metadata to the file metadata.json.
metadata() {
    tail -c +9 "$1" | head -c "$(od -An -tu4 -N4 "$1" | tr -d ' ')" | jq .__metadata__ >metadata.json
}

@test "a forest and both networks learn a table" {
    make_table 600 >data.csv
    for recipe in "--trees 20" "--trees 20 --split-features sqrt" "--kind mlp --epochs 60 --layers 32,32 --rate 0.01" \
        "--kind mlp --architecture second --layers 32,16 --rate 0.003"; do
        read -ra options <<<"$recipe"
        train "${options[@]}" -o model data.csv
        pcap-mpi predict model data.csv >predictions
        [ "$(wc -l <predictions)" = 600 ]
        pcap-mpi evaluate --json --model model data.csv >report.json
        holds report.json '.given.model.mae < 3 and .given.constant.mae > 15'
    done
    [ ! -e model.resume ]
}

@test "a seed decides every byte, at any thread count" {
    make_table 500 >data.csv
    for kind in "--trees 30" "--trees 30 --split-features sqrt" "--kind mlp --epochs 1"; do
        read -ra options <<<"$kind"
        train "${options[@]}" --threads 1 -o one data.csv
        train "${options[@]}" --threads 7 -o seven data.csv
        train "${options[@]}" --seed 2 -o other data.csv
        cmp one seven
        run ! cmp one other
    done
}

@test "killed training resumes, to the same model" {
    make_table 500 >data.csv
    interrupt 16 tree-3 pcap-mpi train --target label_cap_w --trees 30 -o model data.csv
    run -0 train --trees 30 -o model data.csv
    [[ $output == *"resuming from model.resume/"* ]]
    train --trees 30 -o fresh data.csv
    cmp model fresh
    [ ! -e model.resume ]
}

@test "features are the number columns, and what is left out is said" {
    printf '%s\n' application,host,a,empty,constant,label_time,label_cap_w lu,1,1,,7,1,10 ft,2,2,,7,2,20 \
        ep,3,,,7,3,30 >data.csv
    run -0 train --trees 5 -o model data.csv
    [[ $output == *"'application' (text), 'host' (a name), 'empty' (empty)"* ]]
    [[ $output == *"1 of 3 rows have an empty cell, as column 'a' has on line 4"* ]]
    metadata model
    holds metadata.json '(.features | fromjson) == ["a", "constant"] and .format_version == "1"'

    run -1 pcap-mpi predict model data.csv
    [[ $output == *"data.csv: line 4: column 'a' is empty"* ]]
    run -0 pcap-mpi predict --allow-empty model data.csv
    [ "${lines[2]}" = nan ]
}

@test "constant features, a constant target and a single row are no trouble" {
    printf 'a,label_cap_w\n7,150\n' >one.csv
    printf 'Label_Cap_W;B;A\n0;0;-3,5\n' >other.csv
    for kind in "--trees 3" "--kind mlp --epochs 3"; do
        read -ra options <<<"$kind"
        train "${options[@]}" -o model one.csv
        [ "$(pcap-mpi predict model - <other.csv)" = 150 ]
    done
}

@test "CPU and origin come from the data, else from options" {
    printf '%s\n' cpu,origin,a,label_cap_w "EPYC 7702,measured,1,10" "EPYC 7702,simulated,2,20" >data.csv
    train --trees 1 -o model data.csv
    metadata model
    holds metadata.json '.cpu == "EPYC 7702" and .origin == "simulated"'
    run -1 train --origin measured -o model data.csv
    [[ $output == *"line 3 is simulated"* ]]

    cut -d, -f3- data.csv >bare.csv
    train --trees 1 --cpu Xeon --origin simulated -o model bare.csv
    metadata model
    holds metadata.json '.cpu == "Xeon" and .origin == "simulated"'

    echo Xeon,measured,3,30 >>data.csv
    run -1 train -o model data.csv
    [[ $output == *"line 4 is from the CPU 'Xeon'"* ]]
}

@test "bad input is named, and nothing is written or lost" {
    make_table 20 >data.csv
    sed '9s/,[^,]*,/,high,/' data.csv >word.csv
    run -1 train -o model word.csv
    [[ $output == *"word.csv: line 9: 'high' in column 'a' is not a number"* ]]
    run -1 train --features a,nose -o model data.csv
    [[ $output == *"no column 'nose'; did you mean 'noise'?"* ]]
    run -1 train --features a,label_cap_w -o model data.csv
    run -1 train -o missing/model data.csv
    run -1 train -o ./data.csv data.csv
    [[ $output == *"would overwrite the input"* ]]
    run -2 train --epochs 3 -o model data.csv
    [[ $output == *"--epochs is for --kind mlp"* ]]
    run -2 train --trees 0 -o model data.csv
    [ "$(echo ./*)" = "./data.csv ./word.csv" ]

    train --trees 3 -o model data.csv
    cut -d, -f1,2 data.csv >narrow.csv
    run -1 pcap-mpi predict model narrow.csv
    [[ $output == *"narrow.csv: line 1 has no column 'b'"* ]]
    truncate -s -10 model
    run -1 pcap-mpi predict model data.csv
    [[ $output == *"model: it is truncated: 10 bytes are missing"* ]]
}
