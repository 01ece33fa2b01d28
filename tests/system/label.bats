#!/usr/bin/env bats
# label, and the parts of collect that launch no MPI program.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=trials.bash
. "$BATS_TEST_DIRNAME/trials.bash"

# The program spins, so its instructions fall far less than its calls.
spinning_trials() {
    cat <<END
application,case,run,power_w,found_cap_w,planned_caps,trial_cap_w,trial_power_w,trial_instructions_per_s,trial_call_pace,trial_drift
spin,a,r1,190,200,3,200,200,100,10,
spin,a,r2,200,200,3,150,150,95,8,0.02
spin,a,r3,210,200,3,100,100,90,4,0.08
END
}

likwid() {
    local file=$ROOT/tests/data/perfctr-zen2.txt
    pcap-mpi collect -o trials.csv --likwid --application bt --socket 0-63 --socket 64-127 \
        --cap-found 200 --cap-x 160 "$@" "$file"
}

@test "the thesis's label counts spinning, and the curve does not" {
    spinning_trials | pcap-mpi label - >rows.csv
    [[ $(cells rows.csv application origin power_w label_cap_w label_found_cap_w) == 'spin measured 200 100 200' ]]
    [[ $(cells rows.csv label_{time,power}_{50,75,100}) == '2.5 1.25 1 0.5 0.75 1' ]]
}

@test "with a budget the label is the cap of least energy within it" {
    spinning_trials >trials.csv
    for expected in 5:200 25:150 100:150; do
        pcap-mpi label --slowdown "${expected%:*}" -o rows.csv trials.csv
        [[ $(cells rows.csv label_cap_w) == "${expected#*:}" ]]
    done
}

@test "--curves gives a row for each cap" {
    spinning_trials | pcap-mpi label --curves - >rows.csv
    [[ $(kinds rows.csv power_w trial_cap_share label_time label_power) == '200 0.5 2.5 0.5,200 0.75 1.25 0.75,200 1 1 1' ]]
}

@test "a case that loses a trial to drift keeps its curve, but gets no best cap" {
    spinning_trials >trials.csv
    run -0 pcap-mpi label --drift 5 -o rows.csv trials.csv
    [[ $output == *'1 of 3 trials are left out'* && $output == *'1 of 1 rows have no label_cap_w'* ]]
    [[ $(cells rows.csv label_cap_w label_time_75) == '- 1.25' ]]
}

@test "cases are joined across files, and a curve is never extended" {
    spinning_trials | sed 3d >first.csv
    spinning_trials | sed '2d;4d' >second.csv
    printf 'application,case,found_cap_w,trial_cap_w,trial_power_w,trial_pace\n=x,a,100,100,80,1\n=x,a,100,60,60,0.5\n' >third.csv
    pcap-mpi label --slowdown 25 -o rows.csv first.csv third.csv second.csv
    [[ $(cells rows.csv application label_cap_w label_time_{50,60,75}) == "\"'=x\" 100 - 2 1.625"$'\nspin 150 2.5 2 1.25' ]]
}

@test "bad trials are refused with file, line and cause, and the output stays" {
    echo old >rows.csv
    while IFS='|' read -r edit message; do
        spinning_trials | sed "$edit" >trials.csv
        run -1 pcap-mpi label -o rows.csv trials.csv
        [[ $output == *"$message"* && $(<rows.csv) == old ]]
    done <<'END'
1s/trial_cap_w/cap/|trials.csv: line 1 has no column 'trial_cap_w'
3s/,95,/,many,/|trials.csv: line 3: 'many' in column 'trial_instructions_per_s'
3s/3,150/3,/|trials.csv: line 3: trial_cap_w must be above 0
4s/3,100/3,300/|trials.csv: line 4: trial_cap_w is above found_cap_w
4s/,4,/,-4,/|trials.csv: line 4: trial_call_pace is negative
3,4d|none of the 1 cases gets a label
END
    run -1 pcap-mpi label -o trials.csv trials.csv
    [[ $output == *'would overwrite the input'* ]]
}

@test "labels of the simulator's sweep keep within their budget, and evaluate reads them" {
    pcap-mpi simulate --sweep 600 | pcap-mpi label --slowdown 8 - >rows.csv
    (($(rows_in rows.csv) == 100))
    cells rows.csv label_cap_w label_time_{50,60,70,80,90,100} | awk '$($1 / 20 - 3) > 1.08 { exit 1 }'
    pcap-mpi evaluate --target label_cap_w --trees 5 --slowdown 8 rows.csv | grep -q regret
}

@test "likwid-perfctr's output becomes trials, once" {
    sample=$ROOT/tests/data/perfctr-zen2.txt
    sed 's/10000,20000/10000,5000/' "$sample" >slower.txt
    likwid --cap-y 200 --power 200 --power 180 "$sample"
    likwid --cap-y 160 slower.txt
    likwid --cap-y 160 slower.txt
    [[ $(kinds trials.csv cap_w trial_cap_w trial_power_w) == '160 160 120,160 160 150,160 200 180,160 200 200' ]]
    (($(rows_in trials.csv) == 4))
    pcap-mpi label -o rows.csv trials.csv
    [[ $(kinds rows.csv application cpu label_cap_w) == 'bt AMD EPYC 7702 64-Core Processor 160' ]]

    run -1 likwid --cap-y 160 "$ROOT/README-that-is-absent"
    run -2 likwid --cap-y 250 "$sample"
    run -2 likwid --cap-y 160 --power 1 "$sample"
}

@test "merging replaces a run's rows, keeps the others, and may be done in parallel" {
    mkdir rows
    spinning_trials >rows/pcap-mpi-1.csv
    pcap-mpi collect -o trials.csv --merge rows
    for n in {1..8}; do
        spinning_trials | sed "s/,r\(.\),/,r$n\1,/" >"more$n.csv"
        pcap-mpi collect -o trials.csv --merge "more$n.csv" &
        adders+=($!)
    done
    wait "${adders[@]}"
    pcap-mpi collect -o trials.csv --merge --application renamed rows
    (($(rows_in trials.csv) == 27 && $(grep -c ^renamed trials.csv) == 3))

    spinning_trials | sed '1s/power_w/notes/' | tee before.csv >mine.csv
    run -1 pcap-mpi collect -o mine.csv --merge rows
    [[ $output == *"column 'notes' would be lost"* ]]
    cmp mine.csv before.csv
}

@test "--merge takes names as every table does, and tells of a column that it leaves out" {
    spinning_trials | sed '1s/found_cap_w/Found Cap W/' >trials.csv
    spinning_trials | sed '1s/trial_power_w/trial_pwer_w/; 2,$s/,r/,s/' >more.csv
    run -0 pcap-mpi collect -o trials.csv --merge more.csv
    [[ $output == *"more.csv: column 'trial_pwer_w' is left out"* ]]
    (($(rows_in trials.csv) == 6))
}

@test "collect names a mistake before it launches anything" {
    while IFS='|' read -r options message; do
        # shellcheck disable=SC2086 # The options are several words.
        run ! pcap-mpi collect -o trials.csv $options -- touch launched
        [[ $output == *"$message"* && ! -e launched ]]
    done <<'END'
--preset 10/20|--preset takes 10/15, 60/120 or 120/300
--caps 100,lots|--caps=100,lots is not a list of numbers
--rounds 2|--rounds is not for a campaign with a run for each pair
--quick --characterise 3|--characterise is not for --quick
--measure 0|must be at least
END
}

@test "a command that measures nothing is explained, with its output kept" {
    # Naming the library keeps it, and any sanitizer, out of the shell.
    # shellcheck disable=SC2016 # The command's own shell expands these.
    run -1 pcap-mpi collect -o trials.csv --preset 60/120 -- \
        env LD_PRELOAD=/dev/null/libpcap_mpi.so sh -c 'echo "$PCAP_MPI_CHARACTERISE $PCAP_MPI_HOLD $PCAP_MPI_TRIAL"'
    [[ $output == *'36 of 36 runs'* && $output == *'no rank reported'* ]]
    grep -qx '60 120 1,1' trials.csv.*.log
    run -1 pcap-mpi collect -o trials.csv -- ./absent
    [[ $output == *'./absent ended with status 127'* && ! -e trials.csv ]]
}
