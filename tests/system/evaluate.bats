#!/usr/bin/env bats
load common
load learning

@test "applications left out are harder than a shuffled quarter, and noise is unimportant" {
    make_table 400 >data.csv
    pcap-mpi evaluate --target label_cap_w --trees 20 --json data.csv >report.json
    holds report.json '.left_out.folds == 5 and .left_out.model.rows == 400 and .shuffled.model.rows == 100'
    holds report.json '.left_out.model.mae > 4 * .shuffled.model.mae'
    holds report.json '.left_out.model.mae < .left_out.constant.mae'
    holds report.json '.left_out.applications | .app0.mae > .app2.mae and .app0.rows == 80'
    holds report.json '.shuffled.importance | keys_unsorted == ["a", "b", "noise"] and .noise < 0.5'
    run -0 pcap-mpi evaluate --target label_cap_w --trees 20 data.csv
    [[ $output == *"applications left out"*"a shuffled quarter"*app4* ]]
}

@test "a killed evaluation resumes, and no thread count changes it" {
    make_table 4000 >data.csv
    evaluate=(pcap-mpi evaluate --target label_cap_w --kind mlp --layers 4 --epochs 2 --json data.csv)
    # The last fold, the shuffled one, has the most predictions to save.
    interrupt 7 fold-5 "${evaluate[@]}" --threads 1 -o resumed.json
    run -0 "${evaluate[@]}" --threads 1 -o resumed.json
    [[ $output == *resuming* ]]
    "${evaluate[@]}" --threads 3 | cmp - resumed.json
}

@test "regret and overshoot are read from the measured curve" {
    printf 'a,label_cap_w\n1,158\n' >constant.csv
    pcap-mpi train --target label_cap_w --trees 1 --origin simulated -o model constant.csv
    # 158 W snaps to 80%. The first row could have had 0.624 at 60%; the second is 7 points too slow.
    cat >data.csv <<'TABLE'
a,label_cap_w,label_found_cap_w,label_time_60,label_power_60,label_time_80,label_power_80,label_time_100,label_power_100
1,120,200,1.04,0.6,1,0.78,1,1
1,200,200,1.5,0.6,1.12,0.75,1,1
TABLE
    pcap-mpi evaluate --model model --json data.csv >report.json
    holds report.json '.simulated and .given.model == {rows: 2, mae: 40, saving_percent: 19,
        regret_percent: 12.5, overshoot_rows_percent: 50, worst_overshoot_percent: 7}'
    pcap-mpi evaluate --model model --slowdown 12 --json data.csv >report.json
    holds report.json '.given.model.overshoot_rows_percent == 0'
}

@test "without applications, the shuffled figure comes with a warning" {
    make_table 40 | sed 1s/application/code/ >data.csv
    run -0 pcap-mpi evaluate --target label_cap_w --trees 5 data.csv
    [[ $output == *flatters* && $output != *"left out"* ]]
    run -0 pcap-mpi evaluate --target label_cap_w --trees 5 --group code --folds 2 --json -o report.json data.csv
    holds report.json '.left_out.folds == 2'
}

@test "on measured sweeps, the forest beats a constant on applications left out" {
    [ -d "$ROOT/../shared/data" ] || skip "the measured sweeps are not in ../shared/data"
    "$ROOT/bench/learn/sweeps.sh" "$ROOT/../shared/data" skylake >data.csv
    pcap-mpi evaluate --target label_cap_w --trees 20 --json data.csv >report.json
    holds report.json '.left_out | .folds == 11 and .model.mae < .constant.mae'
}

@test "cluster tabulates applications against clusters" {
    printf '%s\n' application,a,constant lu,0,1 lu,0.1,1 =ft,0.2,1 =ft,10,1 =ft,10.1,1 ep,5,1 >data.csv
    run -0 --separate-stderr pcap-mpi cluster --eps 0.1 --min-points 2 data.csv
    [ "${lines[*]}" = "application,cluster,rows,origin lu,0,2,measured \"'=ft\",0,1,measured \"'=ft\",1,2,measured ep,-1,1,measured" ]
}
