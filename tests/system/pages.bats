#!/usr/bin/env bats
# The pages of pcap-mpi report, drawn in headless Chromium.
# shellcheck source=reports.bash
. "$BATS_TEST_DIRNAME/reports.bash"

# open_page PATH...: leaves what the browser saw in seen.json; see tests/support/page_probe.js.
open_page() {
    "${CHROMIUM:-chromium}" --version >/dev/null 2>&1 || skip "needs Chromium; CHROMIUM may name it"
    pcap-mpi report -o page.html "$@"
    "$ROOT/tests/support/probe-page.sh" page.html "--window-size=${WIDTH:-1200},900" >seen.json
    jq .faults seen.json
    holds seen.json '.faults == []'
}

@test "a job's page tells the outcome, the caps and their reasons, and names stay text" {
    made_up_job 3 job.json '.application = env.MARKUP | .nodes[2].host = env.MARKUP |
        .nodes[1].warning = env.MARKUP | .saving = {percent: 12.34, low: 10, high: 14}'
    open_page job.json
    holds seen.json '(.title | startswith(env.MARKUP)) and (.headings[0] | contains("Saved 12.3%"))'
    holds seen.json '.tiles[0] | contains("12.3%") and contains("10.0 to 14.0")'
    holds seen.json '.cards | all(.text | contains("simulated"))'
    holds seen.json '.cards["Power and cap by socket"] | .marks > 20 and (.tips[0] | test("phase 6\n.*\ncap 1.. W: the deepest"))'
    holds seen.json '.cards["Why was I throttled?"].text | contains("reference window14.3%200 W")'
    holds seen.json '.cards["Time in MPI by rank"].marks == 192 and (.cards.Phases.text | contains("8"))'
    holds seen.json '.cards.Warnings.text | contains(env.MARKUP)'
    # The probe has clicked on the third node.
    holds seen.json '.cards["How it was measured"].text | contains(env.MARKUP)'
}

@test "a killed job in which nothing was measured still has a page, even on a phone" {
    made_up_job 2 job.json '.finished = false | .policy = "monitor" | .nodes |= [.[0]] |
        del(.saving, .node_saving, .slowdown, .status) | .nodes[].sockets[] |= (.capped = false |
            .phases = [] | .timeline = [] | .history |= (.phase = null | (.power_w[], .cap_w[]) = null)) |
        (.. | objects | (.energy_j, .found_cap_w, .mean_cap_w, .mean_power_w) | numbers) = null'
    WIDTH=500 open_page job.json
    holds seen.json '.headings[0] | contains("unfinished") and contains("last snapshot")'
    holds seen.json '.tiles[0] | contains("not measured")'
}

@test "a site's page adds up its jobs" {
    site_job one env.MARKUP 80 20 2
    site_job two env.FORMULA 100 0 7 '.started -= 3 * 86400'
    site_job three null 0 0 0 '.saving = null | .slowdown = null | .energy_j = null'
    open_page site
    holds seen.json '.tiles | (.[0] | contains("180 kWh")) and (.[1] | contains("20.0 kWh")) and
        (.[3] | contains("7.0%") and contains("1 job over budget"))'
    holds seen.json '.cards.Applications.text | contains(env.MARKUP) and contains(env.FORMULA)'
    holds seen.json '.cards["Energy by application"].marks == 6 and .cards["Energy by day"].marks == 4'
    holds seen.json '.cards["The jobs that were slowed most"].text | test("two.json.*one.json")'
    run -1 grep three.json page.html
}

@test "the results about models share one page" {
    model_results
    open_page evaluation.json tuning.csv clusters.csv energy.json
    holds seen.json '.headings | length == 4 and all(contains("simulated") and (contains("whether") | not))'
    holds seen.json '.cards["Error by application"] | .marks == 3 * 6 and any(.tips[]; contains("MAE"))'
    holds seen.json '.cards["Feature importance"].marks == 2 and .cards["Tuning curves"].marks > 3 * 8'
    holds seen.json '.cards["From applications to clusters"].tips |
        any(startswith(env.MARKUP + " → cluster")) and any(startswith(env.FORMULA))'
    holds seen.json '.cards["data.csv"].marks == 6 * 16'
}

@test "a benchmark's page overlays the power of its runs, and sets saving against slowdown" {
    benchmark_results
    open_page results
    holds seen.json '.cards["Saving against slowdown"].tips |
        any(. == "<img src=x>, capped\nsaving 20.0%, slowdown 10.0%")'
    holds seen.json '.cards["Power over time"] | .marks == 8 and (.tips[0] | test("\nuncapped: [0-9]+ W\ncapped: "))'
    holds seen.json '.cards["Runs that failed"].text | contains("third")'
    pcap-mpi report --csv results | cmp - results/results.csv
}
