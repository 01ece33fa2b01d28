#!/bin/bash
# Turns a measured cap sweep into a table like the one that `pcap-mpi label` writes.
#
# Usage: sweeps.sh DIRECTORY skylake|cascadelake >TABLE.csv
#
# Each interval of each run is a row. Its curve is that of its program: for each cap, the median
# over runs, relative to the highest cap. Its label is the cap with least energy within 5% of time.
set -euo pipefail

awk -F, -v OFS=, -v CONVFMT=%.6g -v OFMT=%.6g -v machine="$2" '
function cell(name) { return $column[name] }
function ratio(a, b) { return cell(b) > 0 ? cell(a) / cell(b) : "" }

# Of two middle values it takes the lower, since the outliers are slow runs.
function median(list,    values, count, i, j, swap) {
    count = split(list, values, " ")
    for (i = 2; i <= count; i++)
        for (j = i; j > 1 && values[j - 1] + 0 > values[j] + 0; j--) {
            swap = values[j]; values[j] = values[j - 1]; values[j - 1] = swap
        }
    return values[int((count + 1) / 2)]
}

function labels(app,    i, time, power, least, best, curve) {
    least = 1; best = found
    for (i = 1; i <= cap_count; i++) {
        if (!((app, caps[i]) in times)) { curve = curve ",,"; continue }
        time = median(times[app, caps[i]]) / median(times[app, found])
        power = median(powers[app, caps[i]]) / median(powers[app, found])
        if (time <= 1.05 && time * power < least) { least = time * power; best = caps[i] }
        curve = curve "," time "," power
    }
    return best "," found curve
}

FNR == 1 {
    split("", column)
    for (i = 1; i <= NF; i++) column[$i] = i
    if (NR == 1) next
    printf "application,program,cap_w,power_w,instructions_per_s,instructions_per_cycle,%s,%s",
        (machine == "skylake" ? "dram_gb_per_s,core_ghz" : "stall_share,l3_miss_ratio,l3_misses_per_instruction"),
        "label_cap_w,label_found_cap_w"
    for (i = 1; i <= cap_count; i++)
        printf ",label_time_%g,label_power_%g", 100 * caps[i] / found, 100 * caps[i] / found
    print ""
    next
}

# Campaigns are not comparable, and only this one has intervals.
machine == "cascadelake" && cell("campaign") != "sweep_feb" { next }

{ app = cell("app"); cap = cell("cap_per_socket_w") + 0 }

NR == FNR {
    if (!(cap in seen)) { seen[cap]; caps[++cap_count] = cap }
    if (cap > found) found = cap
    times[app, cap] = times[app, cap] " " cell(machine == "skylake" ? "time_s" : "time_per_iteration_ms")
    powers[app, cap] = powers[app, cap] " " cell("pkg_power_per_socket_w")
    next
}

(app, found) in times {
    if (!(app in labelled)) labelled[app] = labels(app)
    common = cap OFS cell("pkg_power_per_socket_w") OFS ratio("instructions", "time_s")
    if (machine == "skylake")
        print cell("family"), app, common, ratio("instructions", "cycles_derived"),
            ratio("dram_read_gb", "time_s") + ratio("dram_write_gb", "time_s"),
            cell("core_freq_ghz"), labelled[app]
    else
        print app, app, common, ratio("instructions", "cycles"),
            ratio("resource_stall_cycles", "cycles"), ratio("l3_misses", "l3_accesses"),
            ratio("l3_misses", "instructions"), labelled[app]
}' "$1/$2-sweep-runs.csv" "$1/$2-sweep-intervals.csv"
