#!/usr/bin/env bats
# bats file_tags=mpi
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

calls_are() {
    holds report.json ".nodes[0].mpi_calls == {blocking: $1, posting: $2, polling: $3}"
}

@test "the library needs libc alone, and exports only MPI names and its own prefix" {
    run -1 grep -vE 'libc\.so|libdl\.so|libpthread\.so|ld-linux|vdso' <(ldd "$LIBRARY")
    run -1 grep -vE ' (P?MPI_|pcap_mpi_)' <(nm -D --defined-only "$LIBRARY")
    [[ $(nm -D --defined-only "$BUILD/libexec/pcap-mpi/runtime.so") == *' D pcap_mpi_runtime' ]]
}

@test "the table's argument counts are those of mpi.h" {
    for compiler in mpicc.openmpi mpicc.mpich; do
        {
            echo '#include <mpi.h>'
            echo '#define CALL(name, count, kind) ;WRAPPED MPI_##name count;'
            echo '#define CALL_C(name, count, kind) CALL(name, count, kind) CALL(name##_c, count, kind)'
            echo '#include "calls.def"'
        } | "$compiler" -E -P -I "$ROOT/wrappers" -x c - | tr '\n;' ' \n' | awk '
            /WRAPPED/ { if ($2 in declared) { known++; if (declared[$2] != $3) { print; bad = 1 } } }
            match($0, /int +MPI_[A-Za-z_]+ *\([^)]*\)/) {
                count = split(substr($0, RSTART, RLENGTH), parts, ",")
                split(parts[1], words, /[ (]+/)
                declared[words[2]] = count
            }
            END { exit bad || known < 169 }'
    done
}

@test "it is inert in a program without MPI" {
    run -0 env LD_PRELOAD="$LIBRARY" sh -c 'ls /proc/$$/task | wc -l; grep -c runtime.so /proc/$$/maps; true'
    [[ $output == $'1\n0' && ! -e report.json ]]
}

@test "policy off leaves no trace" {
    PCAP_MPI_POLICY=off run -0 job 2 "$SCENES" count
    [[ $output == 'got 1 with tag 7' && ! -e report.json ]]
}

@test "a world that Hydra has spawned is passed through" {
    run -0 job 2 env PMI_SPAWNED=1 "$SCENES" count
    [[ $output == 'got 1 with tag 7' && ! -e report.json ]]
}

@test "each call is forwarded whole and counted once" {
    run -0 --separate-stderr job 2 "$SCENES" count
    [[ $output == 'got 1 with tag 7' ]]
    calls_are 202 40 60
}

@test "a program started without a launcher gets a report" {
    LD_PRELOAD=$LIBRARY "$SCENES" count
    calls_are 101 20 30
}

@test "MPI-IO's inner calls are not counted" {
    job 2 "$SCENES" files
    [[ $(<ranks.bin) == ab ]]
    calls_are 6 0 0
}

@test "no call is lost under MPI_THREAD_MULTIPLE, as threads come and go" {
    mpirun -n 1 --bind-to none -x LD_PRELOAD="$LIBRARY" "$SCENES" threads
    calls_are 0 0 6000000
}

@test "a forked child neither counts nor reports" {
    run -0 job 2 "$SCENES" forking
    holds report.json '.nodes[0].progress_marks == 2'
    (($(our_lines "$output") == 1))
}

@test "a long wait after a storm of calls counts as time in MPI" {
    two_sockets
    job 2 "$SCENES" waiting
    holds report.json '.nodes[0].sockets | map(.features.mpi_share) | .[0] < 0.5 and .[1] > 0.5'
}

@test "another PMPI tool sees every call, loaded before or after" {
    tool=$BUILD/tests/libcounting_tool.so
    for PRELOAD in "$LIBRARY:$tool" "$tool:$LIBRARY"; do
        run -0 job 2 "$SCENES" count
        (($(grep -c 'tool: 1 start, 99 barriers' <<<"$output") == 2))
        calls_are 202 40 60
    done
}

@test "a library may communicate from inside MPI_Finalize" {
    job 2 "$SCENES" callback
    holds report.json '.ranks_seen == 2'
}

@test "signals, errno, locale, affinity, floating point, stdout and exit status stay as they were" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
    german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
    lay_sysfs_hsmp
    PRELOAD=' ' run -7 --separate-stderr job 2 "${german[@]}" "$BUILD/tests/process_state"
    alone=$output
    [[ $alone == *'running: 0,5'* ]]

    export PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150.5
    run -7 --separate-stderr job 2 "${german[@]}" "$BUILD/tests/process_state"
    [[ $output == "$alone" ]]
    holds report.json '.nodes[0].sockets[0].timeline[-1].cap_w == 150.5'
}

@test "pcap_mpi.h needs no library, in strict C and in C++" {
    printf '#include "pcap_mpi.h"\nint main(void) { pcap_mpi_progress(); return 0; }\n' >marks.c
    for compiler in 'gcc -std=c99' 'g++ -x c++'; do
        $compiler -pedantic -Wall -Wextra -Werror -I "$BUILD/include" marks.c -ldl -o marks
        ./marks
        LD_PRELOAD=$LIBRARY ./marks
    done
}

@test "mpi4py is seen, though it loads MPI with local scope" {
    run -0 --separate-stderr job 2 /usr/bin/python3 -c '
from mpi4py import MPI
for _ in range(100):
    MPI.COMM_WORLD.Barrier()'
    holds report.json '.ranks_seen == 2 and .nodes[0].mpi_calls.blocking >= 200'
}

@test "a module that is linked with the library may load MPI with local scope" {
    echo '#include <mpi.h>
        int run(void) { return MPI_Init(0, 0) || MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }' |
        mpicc.openmpi -shared -fPIC -x c - -L "$BUILD/lib" -lpcap_mpi -o module.so
    job 1 /usr/bin/python3 -c 'import ctypes; exit(ctypes.CDLL("./module.so").run())'
    calls_are 1 0 0
}

@test "thread-local arrays that fill a default stack leave the helper its own" {
    cc -shared -fPIC -x c - -o arrays.so <<<'__thread char threadprivate[4 << 20];'
    ulimit -S -s 2048
    LD_PRELOAD=$LIBRARY:$PWD/arrays.so OMPI_MCA_ess_singleton_isolated=1 "$SCENES" count
    calls_are 101 20 30
}

@test "the application's namesakes of jansson's and inih's functions are not called" {
    printf 'void %s(void) { __builtin_trap(); }\n' json_object_{get,iter_next} ini_parse_stream |
        cc -shared -fPIC -x c - -o namesakes.so
    mkdir root/etc
    echo 'slowdown = 3' >root/etc/pcap-mpi.conf
    PRELOAD=$LIBRARY:$PWD/namesakes.so job 1 "$SCENES" count
    calls_are 101 20 30
}

# check_mpi C_COMPILER FORTRAN_COMPILER LAUNCHER BINDING...
check_mpi() {
    "$1" -D_GNU_SOURCE -I "$ROOT/include" "$ROOT/tests/programs/scenes.c" -pthread -ldl -o scenes
    timeout -k 5 120 "$3" -n 2 env LD_PRELOAD="$LIBRARY" ./scenes count
    calls_are 202 40 60
    for binding in "${@:4}"; do
        "$2" "-DBINDING_$binding" -fallow-argument-mismatch -w "$ROOT/tests/programs/bindings.F90" -o bindings
        rm report.json
        printed=$(timeout -k 5 120 "$3" -n 2 env LD_PRELOAD="$LIBRARY" ./bindings)
        [[ $printed == 'sum 1' ]]
        calls_are 202 4 0
    done
}

@test "Open MPI: C, mpif.h, use mpi and mpi_f08" {
    check_mpi mpicc.openmpi mpif90.openmpi mpirun.openmpi header module f08
}

@test "MPICH: C, mpif.h, use mpi and mpi_f08" {
    check_mpi mpicc.mpich mpif90.mpich mpiexec.mpich header module f08
}

@test "each MPI in OTHER_MPIS: C, the Fortran bindings that compile here, and the standard ABI" {
    [[ ${OTHER_MPIS-} ]] || skip "OTHER_MPIS lists no installations"
    export OMPI_CC=gcc OMPI_FC=gfortran MPICH_CC=gcc MPICH_FC=gfortran
    for prefix in $OTHER_MPIS; do
        bindings=(header)
        ! "$prefix/bin/mpif90" -fsyntax-only -x f95 -ffree-form - <<<'use mpi_f08; end' ||
            bindings+=(module f08)
        LD_LIBRARY_PATH=$prefix/lib check_mpi "$prefix"/bin/{mpicc,mpif90,mpiexec} "${bindings[@]}"
        [[ ! -e $prefix/bin/mpicc_abi ]] ||
            LD_LIBRARY_PATH=$prefix/lib check_mpi "$prefix"/bin/{mpicc_abi,mpif90,mpiexec}
    done
}
