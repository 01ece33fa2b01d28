# shellcheck shell=bash
# For tests that read the tables of collect and label.

# cells FILE COLUMN...: those columns of each row, with blanks between and - for an empty cell.
cells() {
    awk -F, -v names="${*:2}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, wanted, " "); next }
        {
            for (n = 1; n <= count; n++) {
                if (!(wanted[n] in at)) exit 1
                printf "%s%s", $at[wanted[n]] == "" ? "-" : $at[wanted[n]], n < count ? " " : "\n"
            }
        }' "$1"
}

# kinds FILE COLUMN...: their distinct values, sorted, with commas between.
kinds() {
    cells "$@" | LC_ALL=C sort -u | paste -sd,
}

rows_in() {
    echo $(($(wc -l <"$1") - 1))
}
