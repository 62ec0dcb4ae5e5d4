#!/bin/sh
# deps.sh GROUP... installs the missing Debian or Ubuntu packages of these groups: build, plot, test,
# python, browser, fuzz and lint.
set -eu

need_program() {
    command -v "$1" >/dev/null || echo "$2"
}

need_header() {
    printf '#include <%s>\n' stdarg.h stddef.h stdint.h setjmp.h "$1" |
        ${CC:-cc} -E -x c - >/dev/null 2>&1 || echo "$2"
}

missing_from() {
    case $1 in
    build)
        need_header stdio.h build-essential
        need_header ini.h libinih-dev
        need_header jansson.h libjansson-dev
        need_header sqlite3.h libsqlite3-dev
        need_header zlib.h zlib1g-dev
        need_header elfutils/libdwfl.h libdw-dev
        # libdw reads debug information that is packed in any of these ways.
        need_header lzma.h liblzma-dev
        need_header bzlib.h libbz2-dev
        need_header zstd.h libzstd-dev
        need_header archive.h libarchive-dev
        ;;
    plot) need_program gnuplot "gnuplot-nox fonts-dejavu-core fonts-droid-fallback" ;;
    test)
        need_header cmocka.h libcmocka-dev
        need_program jsonschema python3-jsonschema
        need_program jq jq
        need_program pkill procps
        ;;
    python) python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv ;;
    browser) need_program chromium chromium ;;
    fuzz)
        echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
            clang -x c -fsanitize=fuzzer,address -o /dev/null - 2>/dev/null || echo clang libclang-rt-dev
        ;;
    lint)
        need_program clang-format clang-format
        need_program clang-tidy clang-tidy
        need_program shellcheck shellcheck
        need_program eslint eslint
        ;;
    esac
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# With no terminal, as in CI, there is nobody to ask. A parallel make gives stdin to one job only.
is_agreed() {
    (: </dev/tty) 2>/dev/null || return 0
    printf 'These packages are missing: %s\nInstall them with apt-get, as root? [y/N] ' "$*" >/dev/tty
    read -r answer </dev/tty && [ "${answer#[yY]}" != "$answer" ]
}

# A parallel make may ask for two groups at once, and apt-get update does not wait for its lock.
apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive flock "$(command -v apt-get)" apt-get -qq "$@"
}

install() {
    command -v apt-get >/dev/null && is_agreed "$@" &&
        echo "Installing with apt: $*" >&2 &&
        apt_get update &&
        apt_get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@" >/dev/null
}

packages=$(for group; do missing_from "$group"; done | xargs)
if [ -n "$packages" ]; then
    # shellcheck disable=SC2086 # one word a package
    install $packages || {
        echo "They were not installed. Please install these, or your system's equivalents: $packages" >&2
        exit 1
    }
fi
