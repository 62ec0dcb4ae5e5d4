#!/bin/sh
# deb.sh STAGE VERSION FOLDER packs what `make install` has put under STAGE as a Debian package in FOLDER.
set -eu
stage=$1 version=$2 folder=$3

strip "$stage/usr/bin/streamlab"
gzip -9n "$stage/usr/share/man/man1/streamlab.1"
mkdir -p "$stage/usr/share/doc/streamlab"
cat LICENSE "$stage/usr/share/streamlab/NOTICES" >"$stage/usr/share/doc/streamlab/copyright"
glibc=$(objdump -T "$stage/usr/bin/streamlab" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -1)
mkdir -p "$stage/DEBIAN" "$folder"
cat >"$stage/DEBIAN/control" <<END
Package: streamlab
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The streamlab project
Section: devel
Priority: optional
Depends: libc6 (>= $glibc), libgcc-s1, libstdc++6
Recommends: gnuplot-nox | gnuplot, fonts-dejavu-core
Description: says why a CUDA program's GPU work does not overlap
 streamlab runs experiments with CUDA streams, and explains real programs and
 their profiles: where the time goes, at which line, and what each fix will win.
END
dpkg-deb --build --root-owner-group "$stage" "$folder"
