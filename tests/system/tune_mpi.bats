#!/usr/bin/env bats
# bats file_tags=mpi
load common
load learning

@test "mpirun spreads a search over its ranks" {
    make_table 300 >data.csv
    tune=(pcap-mpi tune --target label_cap_w --trees 10 --depth "2,4" data.csv)
    mpirun --allow-run-as-root --oversubscribe -n 3 "${tune[@]}" -o shared >shared.csv
    "${tune[@]}" -o alone | cmp - shared.csv
    cmp shared alone
}
