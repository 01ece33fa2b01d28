#!/usr/bin/env bats
# bats file_tags=mpi
# The list in docs/faults.md, and the launches on it that no other file covers.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

@test "each of the 25 faults in the manual names tests that exist" {
    mapfile -t rows < <(grep -E '^\| [0-9]+ ' "$ROOT/docs/faults.md")
    ((${#rows[@]} == 25))
    for row in "${rows[@]}"; do
        [[ $row == *'`: '* ]]
        while IFS=: read -r file name; do
            grep -qF -e "@test \"${name# }" -e "TEST(${name# }" "$ROOT"/tests/*/"$file" ||
                { echo "no such test in $file:$name" && false; }
        done < <(cut -d '|' -f 4 <<<"$row" | sed 's/<br>/\n/g' | tr -d '`' | sed 's/^ *//; s/ *$//')
    done
}

@test "ranks whose settings differ do not hang" {
    lay_sysfs_hsmp
    rank=(env "${TOPOLOGY[@]}" "${ALLOCATION[@]}" LD_PRELOAD="$LIBRARY")
    run -0 mpirun --bind-to none -n 1 "${rank[@]}" PCAP_MPI_POLICY=off "$SCENES" count : \
        -n 1 "${rank[@]}" PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 "$SCENES" count : \
        -n 1 "${rank[@]}" PCAP_MPI_POLICY=nonsense "$SCENES" count
    [[ $output == *'got 2 with tag 7'* ]]
    holds report.json '.ranks == 3 and .ranks_seen == 2'
}

@test "an MPI of an unknown family is passed through, with one message" {
    cc -shared -fPIC "$ROOT/tests/standin/other_mpi.c" -o libother.so
    cc -x c - -L. -lother -Wl,-rpath,"$PWD" -o app <<<'
        int MPI_Init(void *, void *), MPI_Barrier(int), MPI_Finalize(void);
        int main(void) { return MPI_Init(0, 0) + MPI_Barrier(41) + MPI_Finalize(); }'
    run -42 env LD_PRELOAD="$LIBRARY" ./app
    [[ $(our_lines "$output") == 1 && $output == *'neither Open MPI nor'* && ! -e report.json ]]
}

@test "a program that starts MPI with sessions alone runs unchanged" {
    mpicc.mpich -x c - -o app <<<'
        #include <mpi.h>
        int main(void)
        {
            MPI_Session session;
            MPI_Group group;
            MPI_Comm all;
            int one = 1, sum = 0;
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
            MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
            MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
            MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all);
            MPI_Comm_free(&all);
            MPI_Group_free(&group);
            MPI_Session_finalize(&session);
            return sum != 2;
        }'
    timeout -k 5 120 mpiexec.mpich -n 2 env LD_PRELOAD="$LIBRARY" ./app
}

@test "a rank whose session outlasts MPI_Finalize holds up no other" {
    mpicc.mpich -x c - -o app <<<'
        #include <mpi.h>
        #include <stdlib.h>
        int main(int argc, char **argv)
        {
            MPI_Session session;
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            if (rank == atoi(argv[1]))
                MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
            MPI_Finalize();
            return rank == atoi(argv[1]) ? MPI_Session_finalize(&session) : 0;
        }'
    for rank in 0 1; do
        timeout -k 5 60 mpiexec.mpich -n 2 env LD_PRELOAD="$LIBRARY" ./app $rank
        holds report.json '.ranks_seen == 2'
        rm report.json
    done
}
