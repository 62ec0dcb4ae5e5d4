#!/bin/sh
# notices.sh FILE... prints the notices that a package must carry. Each FILE is a static library that
# was linked in, whose licence comes from its Debian package, or else a licence's own text.
set -eu

heading() {
    printf '\n\n======== %s\n\n' "$1"
}

cat "$(dirname "$0")/notices.txt"
packages=
for file; do
    case $file in
    *.a)
        package=$(dpkg-query --search "$(realpath "$file")" 2>/dev/null | cut -d: -f1)
        [ -n "$package" ] || echo "no licence was found for $file; add it before you pass the package on" >&2
        packages="$packages $package"
        ;;
    *) heading "NVIDIA's CUDA runtime" && cat "$file" ;;
    esac
done
for package in $(echo "$packages" | tr ' ' '\n' | sort -u); do
    heading "$(dpkg-query --show --showformat '${source:Package} ${source:Version}' "$package")"
    cat "/usr/share/doc/$package/copyright"
done
for licence in ${packages:+LGPL-3 GPL-3 GPL-2}; do
    heading "$licence"
    cat "/usr/share/common-licenses/$licence"
done
