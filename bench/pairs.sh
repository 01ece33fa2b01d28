# shellcheck shell=bash
# Times two ways of running a job in pairs, so that the machine's drift falls on both alike.

# timed COMMAND...: prints its seconds, and leaves its output in ./run.log.
timed() {
    local began=$EPOCHREALTIME
    "$@" &>run.log || { cat run.log >&2 && return 1; }
    awk "BEGIN { print $EPOCHREALTIME - $began }"
}

# run_pairs COUNT RUN FIRST SECOND: `RUN FIRST` and `RUN SECOND` each print their seconds, then a
# line with one more figure. Prints a line for each pair, whose order of running alternates.
run_pairs() {
    local pair first second
    for pair in $(seq "$1"); do
        ((pair % 2)) || second=$("$2" "$4")
        first=$("$2" "$3")
        ((pair % 2 == 0)) || second=$("$2" "$4")
        echo "${first/$'\n'/ } ${second/$'\n'/ }"
    done
}

# Reads those lines. Prints the first way's mean seconds; the percent that the second adds (mean,
# standard error, worst); and the mean of each way's other figure.
summarise_pairs() {
    awk '{ added = 100 * ($3 / $1 - 1); sum += added; squares += added ^ 2
           if (NR == 1 || added > worst) worst = added
           seconds += $1; first += $2; second += $4 }
         END { mean = sum / NR; error = NR > 1 ? sqrt((squares / NR - mean ^ 2) / (NR - 1)) : 0
               print seconds / NR, mean, error, worst, first / NR, second / NR }'
}
