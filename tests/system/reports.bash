# Inputs for the tests of pcap-mpi report. All their figures are made up.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"

export MARKUP='</script><!--<img src=x onerror="document.title=1">&amp;'\''"'
export FORMULA='=HYPERLINK("x","y")'

# made_up_job NODES FILE [FILTER]: a job of an hour, changed by the jq filter.
made_up_job() {
    "$BUILD/bench/large_job" "$1" 1 whole.json >/dev/null 2>&1
    mkdir -p "$(dirname "$2")"
    jq "${3:-.}" whole.json >"$2"
    rm whole.json
}

# site_job NAME APPLICATION KWH SAVING SLOWDOWN [FILTER]: a measured job in ./site.
site_job() {
    made_up_job 2 "site/$1.json" ".job = \"$1\" | .application = $2 | .simulated = false |
        .energy_j = $3 * 3.6e6 | .saving = {percent: $4, low: ($4 - 1), high: ($4 + 1)} |
        .slowdown = {percent: $5, low: ($5 - 1), high: ($5 + 1)} | ${6:-.}"
}

# What evaluate, tune, cluster and energy say of a table with three applications.
model_results() {
    jq -rn '"application,origin,x,y,target", (range(240) | . as $row | (. % 3) as $program |
        ($program + . * 7 % 31 / 300) as $x | (. * 5 % 17 / 17) as $y |
        [[env.MARKUP, env.FORMULA, "plain"][$program], "simulated", $x, $y, 9 * $x + $y * $y] | @csv)' >data.csv
    local data=(--features 'x,y' data.csv)
    {
        pcap-mpi evaluate --kind forest --trees 3 --target target --json "${data[@]}" >evaluation.json
        pcap-mpi tune --kind forest --trees 2,4 --depth 2,4 --target target -o model "${data[@]}" >tuning.csv
        pcap-mpi cluster --eps 0.5 "${data[@]}" >clusters.csv
        pcap-mpi energy --target target --json "${data[@]}" >energy.json
    } 2>/dev/null
}

# A benchmark in ./results, whose runs copy a made-up report. The third application fails.
benchmark_results() {
    made_up_job 2 template.json
    cat >launch <<'END'
#!/bin/bash
exec "${@/#LD_PRELOAD=*/LD_PRELOAD=}"
END
    cat >job <<'END'
#!/bin/bash
jq '.nodes[].sockets[].mode = env.PCAP_MPI_POLICY | if env.PCAP_MPI_POLICY == "fixed"
    then .energy_j *= 0.8 | (.elapsed_s, .nodes[].sockets[].history.step_s) *= 1.1
    else . end' template.json >"$PCAP_MPI_REPORT"
END
    chmod +x launch job
    printf '%s\n' '[suite]' 'launcher = ./launch' 'repeats = 2' \
        '[variant capped]' 'policy = fixed' 'cap = 160' '[application <img src=x>]' 'command = ./job' \
        '[application =1+1]' 'command = ./job' '[application third]' 'command = false' >suite.ini
    pcap-mpi bench suite.ini -o results &>bench.log || (($? == 1))
}
