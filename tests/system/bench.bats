#!/usr/bin/env bats
# pcap-mpi bench on pretended jobs; bench_jobs.bats runs real ones.
# shellcheck disable=SC2016 # Quoted shell syntax is what suites hold.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!PCAP_MPI_@}"
    # A launcher that drops the library, which a sanitized build could not preload.
    printf '%s\n' '#!/bin/bash' 'exec "${@/#LD_PRELOAD=*/LD_PRELOAD=}"' >launch
    chmod +x launch
    cp "$ROOT/tests/support/pretend_job.sh" job
}

# suite LINE...: two repeats, uncapped and fixed.
suite() {
    printf '%s\n' '[suite]' 'launcher = ./launch' 'repeats = 2' \
        '[variant capped]' 'policy = fixed' 'cap = 160' "$@" >s.ini
}

bench() {
    pcap-mpi bench s.ini -o out "$@"
}

# refused MESSAGE LINE...
refused() {
    suite "${@:2}"
    run -1 bench --dry-run
    [[ $output == *"$1"* ]] || { echo "expected: $1" && return 1; }
}

await_file() {
    for _ in {1..3000}; do
        [[ -s $1 ]] && return
        sleep 0.01
    done
    return 1
}

await_end() {
    for _ in {1..3000}; do
        [[ $(ps -o stat= -p "$1") == [RSD]* ]] || return 0
        sleep 0.01
    done
    return 1
}

@test "it prints the table and the verdict, and writes JSON and CSV" {
    suite '[application A]' "command = sh -c './job; echo took 4 s; echo took 5.5 s'" \
        'expect = ^took' 'time = took ([0-9.]+)' \
        '[application B]' "command = sh -c './job; echo took 4 s; echo took 5.5 s'" \
        'time_parts = took ([0-9.]+)'
    run -0 --separate-stderr bench
    [[ $output == *'capped'*'+20.0% (20.0 to 20.0)'*'+10.0% (10.0 to 10.0)'*'+12.0%'* ]]
    [[ ${lines[-1]} == 'Simulated: over 2 applications, capped saved 20.0%'* ]]
    # shellcheck disable=SC2154 # run sets it.
    [[ $stderr == *'[8/8]'* ]]
    holds out/results.json '.kind == "benchmark" and .simulated and .runs_passed == 8'
    holds out/results.json '[.runs[] | [.application, .application_s]] | unique == [["A", 5.5], ["B", 9.5]]'
    holds "out/$(jq -r '.applications[1].results[1].report' out/results.json)" '.energy_j == 800'
    grep -x 'simulated,B,capped,2,0,800,800,800,11,11,11,20,20,20,10,10,10,12,12,12' out/results.csv
    [[ $(wc -l <out/runs.csv) == 9 ]]
}

@test "a run fails on its status, its verdict, its check or its report, and the rest go on" {
    suite '[application status]' "command = sh -c './job; exit 7'" \
        '[application silent]' 'command = ./job' 'expect = ^SUCCESSFUL' \
        '[application wrong]' "command = sh -c './job; echo UNSUCCESSFUL'" 'reject = ^UN' \
        '[application checked]' 'command = ./job' 'check = test -e missing' \
        '[application serial]' 'command = true' \
        '[application unmetered]' "command = ./job '.nodes[0].energy_j = null'" \
        '[application partial]' "command = ./job '.ranks = 4'" \
        '[application alone]' 'launcher = env RANKS={ranks} ./launch' 'ranks = 8' 'command = ./job' \
        '[application refused]' \
        "command = ./job '.nodes[0] += {warning: \"no access\"} | .nodes[0].sockets[0].mode = \"monitor\"'" \
        '[application good]' 'before = touch made' 'command = ./job' 'check = rm made'
    run -1 bench --set repeats=1
    jq -r '.runs[] | select(.variant == "capped") | "\(.application): \(.detail)"' out/results.json >why
    grep 'status: exit status 7' why
    grep "silent: it printed no line like '^SUCCESSFUL'" why
    grep "wrong: it printed 'UNSUCCESSFUL'" why
    grep 'checked: check = test: exit status 1' why
    grep 'serial: it left no report' why
    grep 'unmetered: =n1 measured no energy' why
    grep 'partial: the report covers 2 of 4 ranks' why
    grep 'alone: the job had 2 ranks, not 8' why
    grep 'refused: policy fixed was not in force on =n1: no access' why
    holds out/results.json '.runs_passed == 3 and .variants[1].applications == 1'
}

@test "a hung run is ended with all its processes" {
    suite '[application A]' 'timeout = 1' \
        "command = bash -c 'set -m; (trap \"\" TERM; exec sleep 600) & echo \$! >pid; wait'"
    run -1 bench --set repeats=1 --variant uncapped
    holds out/results.json '.runs[0].status == "hung"'
    [[ ! -s pid ]] || await_end "$(cat pid)"
}

@test "what always fails is skipped, until --retry" {
    suite '[application A]' "command = sh -c './job; test -e mended'"
    run -1 bench --set repeats=4
    [[ $(wc -l <starts) == 4 ]]
    holds out/results.json '[.runs[].status] | .[3:5] == ["failed", "skipped"]'
    touch mended
    run -1 bench --set repeats=4
    run -0 bench --set repeats=4 --retry
    [[ $(wc -l <starts) == 12 ]]
}

@test "it resumes after a time limit, takes more repeats, and prepares only once" {
    suite '[application A]' "prepare = sh -c 'echo >>prepared'" 'command = ./job'
    run -3 bench --time-limit 0
    [[ $output == *'2 of 4 runs are still to do'* ]]
    run -0 bench
    run -0 pcap-mpi bench s.ini -o ./out/ --set repeats=6 --set timeout=99
    [[ $(wc -l <prepared) == 1 ]]
    diff starts <(bench --set repeats=6 --dry-run | grep -oP '(?<=POLICY=)\w+')
    run ! diff starts <(bench --set repeats=6 --set seed=2 --dry-run | grep -oP '(?<=POLICY=)\w+')
}

@test "a signal ends the run in hand, which is done again later; meanwhile the directory is ours" {
    suite '[application A]' \
        "command = sh -c './job; test -e go || test \$(wc -l <starts) -lt 3 || { echo \$\$ >pid; exec sleep 600; }'"
    for signal in TERM KILL; do
        rm -f pid
        pcap-mpi bench s.ini -o out 3>&- &
        benchmark=$!
        await_file pid
        run -1 bench
        [[ $output == *'another benchmark is running'* ]]
        kill -$signal $benchmark
        wait $benchmark || (($? > 128))
        await_end "$(cat pid)"
    done
    holds out/results.json '.runs_passed == 2 and .runs_failed == 0'
    touch go
    run -0 bench
    [[ $(wc -l <starts) == 6 ]]
}

@test "runs of another plan, and other people's files, are left alone" {
    suite '[variables]' 'program = ./typo' '[application A]' 'command = {program}'
    run -1 bench
    [[ $output == *'A: there is no program ./typo'* ]]
    run -0 bench --set program=./job
    run -1 bench --set program=true
    [[ $output == *"another plan (changed: applications 'A' command)"* ]]
    PCAP_MPI_INTERVAL=2 run -1 bench --set program=./job
    [[ $output == *PCAP_MPI_INTERVAL* ]]
    run -1 pcap-mpi bench s.ini -o .
    [[ $output == *'holds other files'* && $(wc -l <starts) == 4 ]]
}

@test "names and values stay text" {
    suite '[variables]' 'text =' '[application =1+1, "<b>$(touch bad)</b>"/../..]' \
        "command = sh -c './job; printf %s \"\$1\" >got' sh {text}"
    run -0 bench --set 'text=a  b; $(touch bad) `touch bad` * "'
    [[ $(cat got) == 'a  b; $(touch bad) `touch bad` * "' && ! -e bad ]]
    grep -F $'simulated,"\'=1+1, ""<b>$(touch bad)</b>""/../..",capped' out/results.csv
    grep -F $',"\'=n1",' out/runs.csv
    [[ $(ls out/runs) =~ ^[-a-z0-9]+$ ]]
}

@test "a suite is read as people type it" {
    long=$(printf 'x%.0s' {1..300})
    printf '%s\r\n' $'\xef\xbb\xbf; mine' '[Suite]' '  Repeats: "1"  # once' '[variables]' 'N = 3' \
        '[ Application: "my app" ] ; first' $'\tCOMMAND =\xc2\xa0./job\xc2\xa0{n*N} \\' "     'a ; #b' $long" >s.ini
    run -0 bench --dry-run --variant AUTO --application 'My App'
    [[ ${#lines[@]} == 2 && ${lines[0]} == 'mpirun -n '*" ./job 9 'a ; #b' $long" ]]
}

@test "quotes around a whole command make it one word" {
    suite '[application A]' 'command = "./my job"'
    run -0 bench --dry-run
    [[ ${lines[0]} == *" './my job'" ]]
}

@test "a mistake in a suite is named, with its line" {
    refused "line 8: 'comand' is unknown; did you mean 'command'?" '[application A]' 'comand = x'
    refused "line 7: 'aplication' is unknown" '[aplication A]' 'command = x'
    refused 'line 7: the application has no command' '[application A]'
    refused "line 9: 'command' is given twice" '[application A]' 'command = x' 'command = y'
    refused "line 9: there is already an application 'a'" '[application A]' 'command = x' '[application a]'
    refused 'line 8: expected NAME = VALUE' '[application A]' './job'
    refused 'line 8: no shell reads this, so >' '[application A]' 'command = x > log'
    refused 'line 8: no shell reads this, so $' '[application A]' 'command = "$HOME/x"'
    refused 'line 8: a " is never closed' '[application A]' 'command = "x'
    refused "line 8: a program's path cannot hold =" '[application A]' 'command = A=1 x'
    refused 'line 8: there is no variable {y}' '[application A]' 'command = {y}'
    refused 'give it with --set y=' '[variables]' 'y =' '[application A]' 'command = {y}'
    refused 'names itself' '[variables]' 'y = {y}{y}' '[application A]' 'command = {y}'
    refused "line 8: '(' is not a regular expression" '[application A]' 'expect = ('
    refused "line 8: timeout takes a whole number" '[application A]' 'timeout = 5 min'
    refused 'line 8: this is not UTF-8' '[application A]' $'command = caf\xe9'
    refused 'line 7: slowdown=5,5 is not a number' 'slowdown = 5,5' '[application A]' 'command = x'
    refused 'line 7: the variant has no policy' '[variant B]' '[application A]' 'command = x'
    suite '[application A]' 'command = x'
    run -1 bench --set repeets=3
    [[ $output == *"did you mean 'repeats'?"* ]]
}

@test "every shipped suite is sound, and is found by its name" {
    declare -A needs=([npb]='bin=b square_ranks=4' [ember]='dir=d' [swfft]='program=p' [template]='program=p')
    for file in "$ROOT"/bench/suites/*.ini; do
        name=$(basename "$file" .ini) options=()
        for need in ${needs[$name]-}; do options+=(--set "$need"); done
        run -0 pcap-mpi bench "$name" --dry-run "${options[@]}"
        [[ $output == *POLICY=auto* ]]
    done
    run -2 pcap-mpi bench nbp
    [[ $output == *' npb '* ]]
}
