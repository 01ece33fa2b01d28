#!/usr/bin/env bats
# pcap-mpi report in the terminal and as CSV, and the merging of large jobs.
# shellcheck source=reports.bash
. "$BATS_TEST_DIRNAME/reports.bash"

@test "a job's saving and slowdown come first, with intervals, and then the reasons" {
    made_up_job 2 job.json '.saving = {percent: 12.34, low: 10, high: 14} |
        .slowdown = {percent: 3, low: -1, high: 7}'
    run -0 pcap-mpi report job.json
    [[ ${lines[0]} == 'large_job, job large, policy auto (simulated)' ]]
    [[ ${lines[1]} == *saving*'12.3%  (10.0 to 14.0)'* ]]
    [[ ${lines[3]} == *slowdown*'3.0%  (-1.0 to 7.0)  of a budget of 5%' ]]
    grep -E '^  reference window +14\.3 +200 ' <<<"$output"
}

@test "each table of a job comes as CSV" {
    made_up_job 2 job.json
    (($(pcap-mpi report --csv job.json | wc -l) == 1 + 4))
    (($(pcap-mpi report --table ranks job.json | wc -l) == 1 + 256))
    (($(pcap-mpi report --table phases job.json | wc -l) == 1 + 4 * 8))
    pcap-mpi report --table history -o history.csv job.json
    [[ $(head -n 1 history.csv) == host,socket,t_s,power_w,cap_w,mpi_percent,phase,reason,simulated,estimated ]]
    [[ $(tail -n 1 history.csv) == 'node0001,1,3592,'*',8,held back until more budget is earned,yes,no' ]]
    run -1 pcap-mpi report --table nodes job.json
    [[ $output == *"no table 'nodes'"*'sockets reasons'* ]]
}

@test "names stay text in CSV, and cannot steer a terminal" {
    made_up_job 2 job.json '.application = "a\u001b[2J\u009bb" | .nodes[0].host = env.FORMULA |
        .nodes[1].host = "x\ny,\"z"'
    run -0 pcap-mpi report --csv job.json
    [[ ${lines[1]} == "\"'=HYPERLINK(\"\"x\"\",\"\"y\"\")\",0,"* && $output == *$'\n"x\ny,""z",1,'* ]]
    run -0 pcap-mpi report job.json
    [[ ${lines[0]} == 'a?[2J??b, job'* && $output == *'x?y,"z'* ]]
    site_job one env.FORMULA 1 1 1
    [[ $(pcap-mpi report --csv site | tail -n 1) == "\"'=HYPERLINK"* ]]
}

@test "a directory adds up by application, with simulated jobs apart" {
    site_job one '"lmp"' 80 20 2
    site_job ann/two '"lmp"' 100 0 7
    site_job three '"lmp"' 20 0 0 '.saving = null | .slowdown = null | .finished = false'
    site_job four '"lmp"' 5 50 1 '.simulated = true'
    echo '{"kind": "Pod"}' >site/other.json
    echo '{' >site/broken.json
    run -0 --separate-stderr pcap-mpi report --csv site/
    [[ ${lines[1]} == lmp,3,6,200,20,10,*,2,7,ann/two,1,1,no, && ${lines[2]} == lmp,1,2,5,5,50,49,51,*,yes, ]]
    # shellcheck disable=SC2154 # run sets it.
    [[ $stderr == *'site/broken.json: line 2:'*'left out'*"site/other.json is not a job's report"* ]]
    run -0 pcap-mpi report site
    [[ $output == *'200.00 kWh'*'20.00 kWh, or 10.0%'*'7.0% (6.0 to 8.0), in job ann/two'* ]]
}

@test "a killed job's finished nodes and snapshots make one report" {
    made_up_job 3 job.json
    mkdir -p site/r.json.7.parts/running
    jq '.nodes |= [.[1]]' job.json >site/r.json.7.parts/node-128+128.json
    jq '.nodes |= [.[0] | .finished = false]' job.json >site/r.json.7.parts/running/0.json
    touch site/r.json.7.parts/running/256.json
    for name in site/r.json site/r.json.7.parts/; do
        run -0 pcap-mpi report "$name"
        [[ $output == *Unfinished*'256 of 384 ranks on 2 nodes'* ]]
    done
    [[ $(pcap-mpi report --table jobs site | tail -n 1) == large,*,no,yes,no,site/r.json.7.parts ]]
}

@test "4,096 nodes over 24 hours stay under 50 MB, and are covered to the end" {
    "$BUILD/bench/large_job" 4096 24 job.json
    (($(stat -c %s job.json) < 50000000))
    [[ $(ls -A) == job.json ]]
    jq -e '.ranks_seen == 524288 and (has("outline") | not) and
        (.nodes | map(.first_rank) == [range(0; 524288; 128)]) and all(.nodes[].sockets[];
            (.history | .step_s * (.power_w | length) >= 86400) and .timeline[-1].t_s > 85000)' job.json
}

@test "the results of the learning commands print as text and as CSV" {
    model_results
    run -0 pcap-mpi report evaluation.json tuning.csv clusters.csv energy.json
    [[ $output == *'applications left out'*'tuning.csv (simulated)'*'--trees 4'*Clusters*RMSE_G* ]]
    pcap-mpi report --csv evaluation.json | grep "^left_out,\"'=HYPERLINK.*,80,"
    pcap-mpi report --table importance evaluation.json | grep '^left_out,x,'
    (($(pcap-mpi report --csv energy.json | wc -l) == 1 + 4 * 16))
    run -1 pcap-mpi report --csv evaluation.json energy.json
    [[ $output == *'one result, but there are 2' ]]
}

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    local said code=0
    said=$(pcap-mpi report "${@:3}" 2>&1) || code=$?
    [[ $code == "$1" && $said == *"$2"* ]] || { echo "status $code: $said" && return 1; }
}

@test "bad input is named, and no output is lost to it" {
    echo precious >page.html
    mkdir empty idle.json.1.parts
    printf '{\n"format": 1,\n]' >broken.json
    echo '{"format": 2, "nodes": [{}]}' >newer.json
    echo '{"kind": "Pod"}' >pod.json
    printf 'mae,recipe\n1,a\nmany,b\n2,c\n' >words.csv
    printf 'a,b\n1,2\n' >other.csv
    truncate -s 600M huge.json
    refuses 1 'cannot read absent.json: No such file' -o page.html absent.json
    refuses 1 'broken.json: line 3:' -o page.html broken.json
    refuses 1 'written by a newer' newer.json
    refuses 1 'pod.json is of a kind that cannot be shown' pod.json
    refuses 1 'no report in empty' empty
    refuses 1 'has not reached its first snapshot' idle.json
    refuses 1 'words.csv: line 3' words.csv
    refuses 1 'neither the columns of tune' other.csv
    refuses 1 'larger than 512 MiB' huge.json
    refuses 2 'must end in .html or .csv' -o report.json pod.json
    refuses 2 'do not go with a page' --csv -o page.html pod.json
    refuses 2 'name a report'
    [[ $(<page.html) == precious ]]
}

@test "a report with values of the wrong type does not crash the command" {
    made_up_job 2 job.json '.nodes |= [.[0] | .sockets |= [.[0]]] | (.. | arrays) |= .[:2]'
    jq -c '. as $job | [paths] | to_entries[] | select(.key % 4 == 0) | . as {$key, $value} |
        $job | setpath($value; [null, "x", -1e300, [], 1e300][$key % 5])' job.json | split -l 1 - case.
    for file in case.*; do
        for form in --table=history -opage.html --; do
            pcap-mpi report "$form" "$file" >/dev/null 2>&1 || (($? == 1))
        done
    done
}
