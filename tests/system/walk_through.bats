#!/usr/bin/env bats
# bats file_tags=mpi
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=trials.bash
. "$BATS_TEST_DIRNAME/trials.bash"

@test "the commands of docs/learning.md lead from a launch to a capped run" {
    unset "${!SLURM_@}" "${!PCAP_MPI_@}"
    mkdir build
    ln -s "$BUILD/bin" "$BUILD/bench" build
    ln -s "$ROOT/bench" .
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/docs/learning.md" >page.sh
    timeout -k 5 300 bash -euo pipefail page.sh

    cd build/walk
    [[ $(kinds trials.csv application origin) == 'bt simulated,lu simulated' ]]
    [[ $(kinds trials.csv trial_cap_w) == 100,120,140,160,180,200 ]]
    (($(rows_in trials.csv) == 2 * 2 * 36))
    pcap-mpi label --drift inf --curves trials.csv >own.csv
    [[ $(kinds own.csv application) == bt,lu ]]
    grep -q regret errors.txt
    pcap-mpi predict caps.safetensors caps.csv | grep -q '^1[0-9][0-9]'
    holds capped.json '.simulated and (.nodes[0] | (.model | endswith("time.safetensors")) and
        (.sockets | all(.mode == "predict") and any(.capped)))'
}
