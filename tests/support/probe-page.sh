#!/bin/bash
# probe-page.sh PAGE.html [FLAG...]: opens it in headless Chromium, and prints what page_probe.js saw.
set -euo pipefail
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
{ cat "$1" && echo '<script>' && cat "$(dirname "$0")/page_probe.js" && echo '</script>'; } >"$place/page.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync "--user-data-dir=$place/profile" '--window-size=1200,900')
((EUID != 0)) || flags+=(--no-sandbox)
timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" "${@:2}" --dump-dom "file://$place/page.html" \
    2>"$place/log" | sed -n 's|^<html[^>]*>\(.*\)</html>$|\1|p' | base64 -d | grep . ||
    { cat "$place/log" >&2 && exit 1; }
