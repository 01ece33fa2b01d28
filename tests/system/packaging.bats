#!/usr/bin/env bats
# bats file_tags=mpi
# Installing in each way, and what an installation offers.
# shellcheck source=site.bash
. "$BATS_TEST_DIRNAME/site.bash"

setup_file() {
    :
}

make_here() {
    make -s -C "$ROOT" BUILD="$BUILD" "$@" >/dev/null
}

# on_throwaway_system SCRIPT: whatever it changes in /usr, /etc and /var vanishes afterwards. It
# does not see the checkout, and its function `works` runs a job with the library's bare name.
on_throwaway_system() {
    needs_namespaces
    mkdir layers
    cp "$SCENES" app
    unset "${!PCAP_MPI_@}"
    # shellcheck disable=SC2016 # The inner shell expands these.
    PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin unshare --mount bash -euxc '
        mount -t tmpfs none layers
        for top in usr etc var run; do
            mkdir layers/{$top,$top.work}
            mount -t overlay -o lowerdir=/$top,upperdir=layers/$top,workdir=layers/$top.work none /$top
        done
        mount -t tmpfs none "$0"
        works() {
            PCAP_MPI_REPORT=plain.json mpirun.openmpi -n 2 -x LD_PRELOAD=libpcap_mpi.so ./app count
            PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 PCAP_MPI_REPORT=capped.json \
                pcap-mpi simulate -- mpirun.openmpi -n 2 -x LD_PRELOAD=libpcap_mpi.so ./app count
        }
        '"$1" "$ROOT"
    holds plain.json '.ranks_seen == 2'
    holds capped.json '.nodes[0].sockets[0].capped'
}

@test "the Debian package installs, works by the bare name, and is removed without a trace" {
    make_here deb
    cp "$BUILD"/pcap-mpi_*.deb .
    [[ $(dpkg-deb --field pcap-mpi_*.deb Depends) == *libhwloc* ]]
    run -1 grep -E 'likwid|mpi|slurm' <(dpkg-deb --field pcap-mpi_*.deb Depends)
    on_throwaway_system '
        rm -f /var/lib/man-db/auto-update
        dpkg --install pcap-mpi_*.deb
        works
        dpkg --purge pcap-mpi
        find layers/{usr,etc} -name "*pcap*mpi*" >left'
    [[ ! -s left ]]
}

@test "a clone builds, installs, and works by the bare name once the clone is gone" {
    needs_namespaces
    [[ -e $ROOT/.git ]] || skip "this is no git checkout"
    git -c safe.directory='*' clone -q --depth 1 "file://$ROOT" clone
    # Compiling the same sources again would only take time.
    if [[ -z $(git -c safe.directory='*' -C "$ROOT" status --porcelain) ]]; then
        mkdir clone/build
        cp -r "$BUILD/obj" clone/build
    fi
    unset BUILD MAKEFLAGS
    make -s -C clone -j"$(nproc)" all dist
    tar -tf clone/build/pcap-mpi-*.tar.gz | grep -qx 'pcap-mpi-[0-9.]*/Makefile'
    on_throwaway_system '
        make -s -C clone install >/dev/null
        rm -r clone
        works'
}

@test "an installation has pkg-config, a module and man pages, and uninstall removes it all" {
    prefix=$PWD/prefix
    make_here install DESTDIR=/ PREFIX="$prefix"
    printf '#include <pcap_mpi.h>\nint main(void) { pcap_mpi_progress(); return 0; }\n' >marks.c
    # shellcheck disable=SC2016 # The inner shell expands these.
    MODULEPATH=$prefix/share/modulefiles bash -ec '
        eval "$(/usr/bin/modulecmd bash load pcap-mpi)"
        [[ $(command -v pcap-mpi) == "$0/bin/pcap-mpi" ]]
        [[ $(pcap-mpi --version) == "pcap-mpi $(pkg-config --modversion pcap-mpi)" ]]
        unset CPATH
        cc marks.c $(pkg-config --cflags --libs pcap-mpi) -o marks
        LD_PRELOAD=libpcap_mpi.so ./marks 2>complaints
        mpirun.openmpi -n 2 -x LD_LIBRARY_PATH -x LD_PRELOAD=libpcap_mpi.so "$SCENES" count' "$prefix"
    [[ ! -s complaints ]]
    holds report.json '.ranks_seen == 2'

    run -0 env MANWIDTH=200 man -M "$prefix/share/man" pcap-mpi pcap-mpi.conf pcap-mpi-keeper
    for word in $(pcap-mpi settings | awk '/^  [A-Z]/ { print $1 }') doctor restore keeper.socket; do
        [[ $output == *"$word"* ]]
    done

    make_here uninstall DESTDIR=/ PREFIX="$prefix"
    [[ -z $(find prefix ! -type d -o -name '*pcap*') ]]
    run ! make_here install PREFIX='/opt/two words' DESTDIR="$PWD/stage"
    [[ $output == *'PREFIX must be'* && ! -e stage ]]
}
