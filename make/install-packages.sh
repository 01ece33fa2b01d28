#!/bin/bash
# Installs those of the named Debian packages that are missing, through sudo unless run as root.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "make deps needs Debian or Ubuntu. Elsewhere, install the equivalents of: $*" >&2
    exit 1
fi

missing=()
for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
