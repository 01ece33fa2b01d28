#!/bin/bash
# build.sh BUILD VERSION MAINTAINER: makes a Debian package of what is in BUILD/debian/pcap-mpi.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"
tree=debian/pcap-mpi

install -D -m 644 "$here/../../LICENSE" $tree/usr/share/doc/pcap-mpi/copyright
install -m 644 "$here"/../../docs/*.md $tree/usr/share/doc/pcap-mpi
install -D -m 755 -t $tree/DEBIAN "$here"/{postinst,prerm}
install -m 644 "$here/triggers" $tree/DEBIAN
[[ ! -d $tree/usr/share/man ]] || gzip -9nr $tree/usr/share/man

# Only one optional program needs LIKWID.
programs=()
while read -r file; do
    [[ $(head -c 4 "$file") == $'\x7fELF' ]] || continue
    strip --strip-unneeded "$file"
    [[ $file == *likwid ]] && field=Recommends || field=Depends
    programs+=("-d$field" "-e$file")
done < <(find $tree/usr -type f -executable | sort)

sed "s|@MAINTAINER@|$3|" "$here/control" >debian/control
printf 'pcap-mpi (%s) unstable; urgency=low\n\n  * Built from source.\n\n -- %s  %s\n' \
    "$2" "$3" "$(date -R)" >debian/changelog
dpkg-shlibdeps --warnings=0 "${programs[@]}"
dpkg-gencontrol -P$tree
dpkg-deb --root-owner-group -Zgzip --build $tree .
