#!/bin/bash
# head-start.sh BUILD: how much of the oracle's saving auto gets in short jobs, by its model.
set -euo pipefail
lengths=(10 15 20 30 45 60 90 120 240 450)

printf '| Intervals |' && printf ' %s |' "${lengths[@]}"
printf '\n|---|' && printf -- '--:|%.0s' "${lengths[@]}"
for advice in none fair good wrong; do
    printf '\n| %s |' $advice
    for intervals in "${lengths[@]}"; do
        "$1/bin/pcap-mpi" replay --no-rivals --advice $advice --intervals "$intervals" thesis drawn/steady |
            awk -F' *[|] *' '$2 == "all" { printf " %s |", $7 }'
    done
done
echo
