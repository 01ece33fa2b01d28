#!/bin/bash
# large-report.sh BUILD [NODES]: what the report of a made-up job of 24 hours costs.
set -euo pipefail
build=$1
place=$(mktemp -d)
trap 'rm -r "$place"' EXIT

"$build/bench/large_job" "${2:-4096}" 24 "$place/job.json" 2>/dev/null
echo "the report has $(($(stat -c %s "$place/job.json") / 1000000)) MB"
TIMEFORMAT='the page was written in %2R s, with %2U + %2S s of CPU'
time "$build/bin/pcap-mpi" report -o "$place/job.html" "$place/job.json"
"$(dirname "$0")/../tests/support/probe-page.sh" "$place/job.html" |
    jq -r '"the page was drawn \(.drawnMs / 10 | round / 100) s after Chromium asked for it"'
