#!/usr/bin/env bats
# The manual keeps up with the product.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "docs/settings.md holds the table of settings" {
    diff <(pcap-mpi settings --markdown) <(grep '^|' "$ROOT/docs/settings.md")
}

@test "every link in the manual leads to a file" {
    for page in "$ROOT"/*.md "$ROOT"/docs/*.md "$ROOT"/models/*.md; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || { echo "$page: $target" && false; }
        done < <(grep -oP '\]\((?!https?:)\K[^)#]+' "$page")
    done
}

@test "the README lists every page" {
    for page in "$ROOT"/docs/*.md; do
        grep -q "(docs/$(basename "$page"))" "$ROOT/README.md" || { echo "$page" && false; }
    done
}

@test "every subcommand has help, and a misspelt one gets a suggestion" {
    for name in $(pcap-mpi --help | awk '/^Commands/ { on = 1; next } !NF { on = 0 } on { print $1 }'); do
        run -0 pcap-mpi "$name" --help
        [[ $output == "Usage: pcap-mpi $name"* ]]
    done
    run -2 pcap-mpi docter
    [[ $output == *"did you mean 'doctor'"* ]]
}
