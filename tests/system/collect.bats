#!/usr/bin/env bats
# bats file_tags=mpi
# Campaigns over real launches. Their figures depend on the machine's load, so none is asserted.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"
# shellcheck source=trials.bash
. "$BATS_TEST_DIRNAME/trials.bash"

ENDLESS=("$BUILD/bench/kernels" compute:100000000)
BRIEF=(-o trials.csv --wait 0 --measure 0.1 --caps '120,200')

on_hsmp() {
    unset PCAP_MPI_REPORT
    lay_sysfs_hsmp
    export "${TOPOLOGY[@]}" "${ALLOCATION[@]}"
    LAUNCH=(mpirun.openmpi --mca plm rsh --mca ras ^slurm --bind-to none -n 1)
}

caps_are_back() {
    [[ $(cat root/sys/devices/platform/amd_hsmp/socket?/power_limit) == $'200000\n200000' ]]
}

has_files() {
    compgen -G "$1" >/dev/null
}

@test "the thesis's campaign makes a run for each pair, and resumes after an interruption" {
    on_hsmp
    # The third launch stops the campaign.
    cat >launch <<END
#!/bin/sh
echo >>launches
[ "\$(wc -l <launches)" != 3 ] || kill -TERM \$PPID
exec ${LAUNCH[*]} ${ENDLESS[*]}
END
    chmod +x launch
    campaign=(pcap-mpi collect "${BRIEF[@]}" --characterise 0.1 -- ./launch)
    run -1 "${campaign[@]}"
    [[ $output == *'the same command resumes'* ]]
    (($(rows_in trials.csv) == 4))

    run -0 "${campaign[@]}"
    [[ $output == *'resuming with 2 of 4 runs'* ]]
    [[ $(kinds trials.csv application cap_w trial_cap_w) == 'kernels 120 120,kernels 120 200,kernels 200 120,kernels 200 200' ]]
    (($(rows_in trials.csv) == 8 && $(cells trials.csv case | sort -u | wc -l) == 4))
    eventually caps_are_back

    run -0 "${campaign[@]}"
    [[ $output == *'has this campaign already'* && $(ls) == $'launch\nlaunches\nroot\ntrials.csv' ]]
    (($(wc -l <launches) == 5))
}

@test "if collect is killed the job ends, and the rounds that it had saved are kept" {
    on_hsmp
    campaign=(pcap-mpi collect "${BRIEF[@]}" --quick --rounds 100 --)
    printf '#!/bin/sh\nexec %s\n' "${LAUNCH[*]} ${ENDLESS[*]}" >launch
    chmod +x launch
    "${campaign[@]}" ./launch 3>&- &
    collect=$!
    eventually has_files 'trials.csv.*/*.csv'
    kill -KILL $collect
    eventually no_keeper
    caps_are_back

    printf '#!/bin/sh\nexit 3\n' >launch
    run -1 "${campaign[@]}" ./launch
    [[ $output == *'ended with status 3'* && $(kinds trials.csv trial_cap_w) == 120,200 ]]
}

@test "a job that is too short, or a node that cannot cap, is named as the cause" {
    run -1 pcap-mpi collect -o trials.csv --quick -- mpirun.openmpi -n 1 "${ENDLESS[@]}"
    [[ $output == *'nothing is capped: '* ]]
    on_hsmp
    run -1 pcap-mpi collect -o trials.csv --quick -- "${LAUNCH[@]}" "$SCENES" count
    [[ $output == *'before it was measured (a run needs about'* && ! -e trials.csv ]]
}

@test "the library and the plan reach nodes that inherit no environment, beside a user's -x" {
    unshare --net --mount true 2>/dev/null || skip "needs the right to make network namespaces"
    lay_sysfs_hsmp
    unset PCAP_MPI_SYSROOT
    # Like ssh; each node has devices of its own.
    cat >on-node <<END
#!/bin/bash
unset LD_PRELOAD "\${!PCAP_MPI_@}"
cp -r "$PWD/root" "$PWD/\$(hostname)"
PCAP_MPI_SYSROOT=$PWD/\$(hostname) exec env ${TOPOLOGY[*]@Q} "\$@"
END
    chmod +x on-node
    ON_NODE=$PWD/on-node unshare --net --mount "$BATS_TEST_DIRNAME/with-nodes.sh" \
        pcap-mpi collect "${BRIEF[@]}" --quick --rounds 1 --wait 0.5 -- \
        sh -c "mpirun.openmpi --bind-to none -H n1,n2 -x MINE=1 env ${ALLOCATION[*]} ${ENDLESS[*]}"
    [[ $(kinds trials.csv host trial_cap_w) == 'n1 120,n1 200,n2 120,n2 200' ]]
}

@test "MPICH's launcher works as well" {
    on_hsmp
    mpicc.mpich "$ROOT/bench/workloads/kernels.c" -o kernels
    pcap-mpi collect "${BRIEF[@]}" --quick --rounds 1 --application mine -- \
        mpiexec.mpich -launcher fork -rmk user -n 1 ./kernels compute:100000000
    [[ $(kinds trials.csv application trial_cap_w) == 'mine 120,mine 200' ]]
    eventually caps_are_back
}
