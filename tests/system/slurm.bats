#!/usr/bin/env bats
# bats file_tags=mpi
# An unprivileged user's jobs on a real Slurm cluster, whose nodes' /dev/hsmp only root can write.
# shellcheck source=site.bash
. "$BATS_TEST_DIRNAME/site.bash"

export OMPI_MCA_btl=^ofi,openib,uct OMPI_MCA_btl_tcp_if_include=lo

# start_cluster ROUTE: in a directory of that name, which becomes the working directory.
start_cluster() {
    needs_namespaces
    local hooks=$PREFIX/libexec/pcap-mpi/slurm node
    [[ $1 == scripts || -e $hooks/pcap-mpi.so ]] || skip "built without the plug-in"
    unset "${!PCAP_MPI_@}"
    mkdir -m 1777 "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
    for node in n1 n2; do
        mkdir -p $node/hsmp
        "$BUILD/tests/fake_hsmp" $node/hsmp 3>&- || skip "FUSE cannot be mounted here"
    done
    echo 180000 >n2/hsmp/limit1
    site 'policy = fixed' 'cap = 150' 'interval = 0.1'

    # The lines that the manual tells a site to copy.
    local examples=$PREFIX/share/pcap-mpi/examples
    sed 's/^optional/required/' "$examples/plugstack.conf" >plugins.conf
    cp "$examples/slurm.conf" hooks.conf
    [[ $1 == scripts ]] || echo "PlugStackConfig=$PWD/plugins.conf" >hooks.conf

    two_sockets
    env "${TOPOLOGY[@]}" unshare --net --mount --uts --pid --mount-proc --kill-child \
        "$BATS_TEST_DIRNAME/with-slurm.sh" "$PREFIX" >cluster.log 2>&1 3>&- &
    echo $! >cluster.pid
    disown
    eventually test -e started -a -S n1/state/keeper.socket -a -S n2/state/keeper.socket
    eventually nodes_are idle
}

teardown() {
    local cluster node
    for cluster in "$BATS_TEST_TMPDIR"/{plugin,scripts}; do
        [[ ${BATS_TEST_COMPLETED-} ]] || tail "$cluster"/{cluster.log,job.out,n?/*.log} 2>/dev/null || true
        [[ ! -e $cluster/cluster.pid ]] || kill -KILL "$(<"$cluster/cluster.pid")"
        for node in "$cluster"/n{1,2}/hsmp; do
            ! mountpoint -q "$node" || fusermount3 -uz "$node"
        done
    done
}

site() {
    printf '%s\n' "$@" >>pcap-mpi.conf
}

admin() {
    nsenter --target "$(pgrep -P "$(<cluster.pid)")" --net --mount --uts --pid --wdns="$PWD" \
        env SLURM_CONF="$PWD/slurm.conf" timeout -k 5 60 "$@" 3>&-
}

user() {
    # shellcheck disable=SC2046 # Words are wanted.
    admin $(as_user $NOBODY) "${TOPOLOGY[@]}" PATH="$PREFIX/bin:$PATH" "$@"
}

nodes_are() {
    [[ $(admin sinfo --noheader --Node --format=%t | sort -u) == "$1" ]]
}

limits_are() {
    [[ $(cat n{1,2}/hsmp/limit{0,1} | sed 's/000$//' | paste -s -d ' ') == "$*" ]]
}

as_found() {
    limits_are 200 200 200 180 && [[ -z $(find n?/state -name 'socket-*.json*') ]]
}

# submit SCRIPT OPTION...: on both nodes, whole.
submit() {
    rm -f go pid.*
    user sbatch --parsable -N2 --ntasks-per-node=1 --exclusive -o job.out "${@:2}" --wrap "$1" >job.id
}

submit_capped() {
    submit "${1:-srun scenes hold}" --export=ALL,PCAP_MPI_POLICY=fixed --time=5
    eventually limits_are 150 150 150 150
    eventually test -s pid.0 -a -s pid.1
}

job_is() {
    [[ $(admin squeue --noheader --states=all --jobs="$(<job.id)" --format=%T) == "$1" ]]
}

job_ends_as() {
    eventually job_is "$1"
    eventually nodes_are idle
    as_found
}

# check_launches OPTION: the option asks for policy fixed.
check_launches() {
    run ! user test -w n1/hsmp/hsmp
    run -0 user srun -N2 -n4 --exclusive scenes count
    [[ $output == 'got 3 with tag 7' && $(<n1/hsmp/sets) == 0 ]]

    run -0 user srun -N2 -n4 --exclusive "$1" scenes count
    [[ $output == *'got 3 with tag 7'* && $output == *'capped 4 of 4 sockets'* ]]
    holds pcap-mpi-*.json '.nodes | map(.host) == ["n1", "n2"]'
    rm pcap-mpi-*.json
    eventually nodes_are idle

    submit 'srun scenes count && srun scenes count && mpirun.openmpi --bind-to none scenes hold' "$1"
    eventually test -s pid.0
    eventually limits_are 150 150 150 150
    touch go
    job_ends_as COMPLETED
    jq -s . pcap-mpi-*.json >reports.json
    holds reports.json 'length == 3 and all(.ranks_seen == 2) and all(.[].nodes[].sockets[]; .capped)'
    grep -q "user $NOBODY, process [0-9]*: sets socket 1 to 150 W" n2/keeper.log
}

# check_site_default OPTION: the option opts out.
check_site_default() {
    mkdir -m 1777 reports
    site 'inject = yes' "report_directory = $PWD/reports"
    run -0 user srun -N2 --exclusive --export=ALL,LD_PRELOAD=libm.so.6 \
        sh -c 'scenes count; printenv LD_PRELOAD'
    [[ $output == *"libm.so.6:$PREFIX/lib/libpcap_mpi.so"* ]]
    holds reports/pcap-mpi-*.json 'all(.nodes[].sockets[]; .capped)'
    run -1 user srun "$1" printenv LD_PRELOAD
    site 'rollout = off'
    run -1 user srun --export=ALL,PCAP_MPI_POLICY=fixed printenv LD_PRELOAD
}

@test "plug-in: srun, sbatch with srun and sbatch with mpirun are capped, each with its own report" {
    start_cluster plugin
    check_launches --pcap-mpi=fixed
}

@test "scripts: srun, sbatch with srun and sbatch with mpirun are capped, each with its own report" {
    start_cluster scripts
    check_launches --export=ALL,PCAP_MPI_POLICY=fixed
}

@test "the plug-in's options are checked at submission, and reach the tasks" {
    start_cluster plugin
    run -0 user srun --help
    [[ $output == *'--pcap-mpi=POLICY'* && $output == *'--pcap-mpi-slowdown=PERCENT'* ]]
    run ! user sbatch --pcap-mpi=fast --wrap true
    [[ $output == *'fast is not one of off, monitor'* ]]
    run ! user srun --pcap-mpi-slowdown=200 true
    [[ $output == *'is not a number from 0 to 100'* ]]
    run -0 user srun --pcap-mpi-slowdown=2.5 printenv PCAP_MPI_SLOWDOWN LD_PRELOAD
    [[ $output == "2.5"$'\n'"$PREFIX/lib/libpcap_mpi.so" ]]

    # A step may overrule its job, and gets the library only once.
    submit 'srun -N1 -n1 --pcap-mpi=off printenv PCAP_MPI_POLICY LD_PRELOAD' --pcap-mpi=auto
    job_ends_as COMPLETED
    [[ $(<job.out) == "off"$'\n'"$PREFIX/lib/libpcap_mpi.so" ]]
}

@test "a site's default adds to LD_PRELOAD; users can opt out, and the site can switch off" {
    start_cluster plugin
    check_site_default --pcap-mpi=off
    start_cluster scripts
    check_site_default --export=ALL,PCAP_MPI_POLICY=off
}

@test "steps that overlap get a report each, and one of them writes the caps" {
    start_cluster plugin
    submit_capped 'srun --overlap scenes hold & until [ -e second ]; do sleep 0.05; done
        PCAP_MPI_CAP=120 srun --overlap scenes count; touch go; wait'
    touch second
    job_ends_as COMPLETED
    (($(<n1/hsmp/lowest_set) == 150000 && $(<n2/hsmp/lowest_set) == 150000))
    jq -s 'map([.nodes[].sockets[].capped] | unique) | sort' pcap-mpi-*.json >capped.json
    holds capped.json '. == [[false], [true]]'
}

@test "a job with part of a node gets no lease, whatever its environment says" {
    start_cluster scripts
    run -0 user srun -n1 --export=ALL,PCAP_MPI_POLICY=fixed env SLURM_CPUS_ON_NODE=9999 scenes count
    [[ $output == *'no job of yours that has all of socket 0'* ]]
    (($(<n1/hsmp/sets) == 0 && $(<n2/hsmp/sets) == 0))
}

# Stopped first, so that none of them can react to the death of another.
kill_job_and_keepers() {
    local victims
    mapfile -t victims < <(admin sh -c "pgrep -u $NOBODY; pgrep -x pcap-mpi-keeper")
    admin kill -STOP "${victims[@]}" || true # A short-lived one may have gone.
    limits_are 150 150 150 150
    admin kill -KILL "${victims[@]}" || true # Slurm may be quicker for some.
}

has_timed_out() {
    grep -q 'DUE TO TIME LIMIT' job.out || { sleep 0.5 && false; }
}

# Slurm looks at time limits every 30 s, so both routes wait for that together.
@test "scancel, a time limit, and SIGKILL of the job and the keepers end with the caps as found" {
    for route in plugin scripts; do
        start_cluster $route
        submit_capped
        user scancel "$(<job.id)"
        job_ends_as CANCELLED
        submit_capped
        admin scontrol update job "$(<job.id)" EndTime=now+1
    done
    for route in plugin scripts; do
        cd ../$route
        eventually has_timed_out || eventually has_timed_out
        job_ends_as TIMEOUT
        submit_capped
        kill_job_and_keepers
        job_ends_as FAILED
    done
}

@test "our errors drain a node only if the site asks for that" {
    for route in plugin scripts; do
        start_cluster $route
        site 'no such setting'
        echo damaged | tee n{1,2}/state/socket-0.json
        user srun -N2 true
        eventually nodes_are idle
        site 'drain = yes'
        submit true
        eventually nodes_are drain
    done
}
