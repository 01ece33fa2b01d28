#!/bin/bash
# Stands in for an MPI job under the library: pretend_job.sh [JQ_FILTER]. It notes
# its start in ./starts, and writes a report, changed by the filter. A fixed cap saves 20%.
echo "$PCAP_MPI_POLICY" >>starts
jq -n --arg policy "$PCAP_MPI_POLICY" '
    (if $policy == "fixed" then {energy_j: 800, elapsed_s: 11} else {energy_j: 1000, elapsed_s: 10} end)
    | . + {format: 1, ranks: 2, ranks_seen: 2, simulated: true,
           nodes: [. + {host: "=n1", sockets: [{ranks: 2, mode: $policy, found_cap_w: 200}]}]}
    | '"${1:-.}" >"$PCAP_MPI_REPORT"
