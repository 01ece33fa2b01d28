# For tests that need root: an installation that any user can read, and a user with no privilege.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

export NOBODY=65534

setup_file() {
    ((EUID == 0)) || return 0
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    chmod a+x "$BATS_RUN_TMPDIR"
    make -s -C "$ROOT" BUILD="$BUILD" install DESTDIR=/ PREFIX="$PREFIX" >/dev/null
    cp "$SCENES" "$BUILD/tests/keeper_client" "$PREFIX/bin"
}

needs_root() {
    ((EUID == 0)) || skip "needs root, to run jobs as another user"
}

needs_namespaces() {
    needs_root
    unshare --net --mount --pid --fork true 2>/dev/null || skip "needs the right to make namespaces"
}

# as_user ID: prints the start of a command line.
as_user() {
    echo setpriv --reuid="$1" --regid="$1" --clear-groups env HOME="$PWD"
}

# is_gone PID: it has ended, whether or not anyone has reaped it.
is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}
