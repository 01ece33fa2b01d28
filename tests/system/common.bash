# Loaded by every system test. Each test runs in an empty directory of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# holds FILE FILTER: the jq filter is true of the JSON file.
holds() {
    jq -e "$2" "$1" >/dev/null || { echo "not true: $2" && cat "$1" && return 1; }
}
