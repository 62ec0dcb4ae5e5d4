# shellcheck shell=bash
# The portable wheel, under glibc 2.28. `make test-portable` builds what this needs.
LAB=$ROOT/build/streamlab
OLD_SYSTEM=$ROOT/build/glibc-2.28
GLIBC=$OLD_SYSTEM/x86_64-conda-linux-gnu/sysroot/lib64
TOOLS=$ROOT/build/auditor/bin
FIXTURES=$ROOT/tests/fixtures
WHEEL=$(echo "$ROOT/dist/portable/streamlab_cuda-$("$LAB" --version | cut -d' ' -f2)"-*.whl)

on_old_glibc() {
    "$GLIBC/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$GLIBC:$OLD_SYSTEM/lib" "$@"
}

# pip refuses a wheel whose tag is later than the glibc that it runs on.
install_wheel() {
    exits 0 on_old_glibc "$TOOLS/python" -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))'
    equal "$(cat out)" "glibc 2.28"
    exits 0 on_old_glibc "$TOOLS/python" -m pip install --no-index --target site "$WHEEL"
    PORTABLE=$PWD/site/streamlab/bin/streamlab
}

# agrees ARGUMENT...: both builds print the same and write the same tables, into old/ and new/.
agrees() {
    rm -rf old new
    mkdir old new
    (cd old && exits 0 on_old_glibc "$PORTABLE" "$@")
    (cd new && exits 0 "$LAB" "$@")
    [ -s old/out ]
    diff -r -x meta.json -x report.html old new
}

test_auditwheel_agrees_with_the_tag() {
    [[ $WHEEL == *-manylinux_2_28_x86_64.whl ]] || fail "$WHEEL has another tag"
    exits 0 "$TOOLS/auditwheel" show "$WHEEL"
    has out 'is consistent with the following platform tag: "manylinux_2_28_x86_64"'
}

test_it_predicts_and_draws_as_the_ordinary_build_does() {
    install_wheel
    agrees --version
    agrees predict fanout --out r
    [ -s old/r/graphs/time.png ]
}

test_it_explains_as_the_ordinary_build_does() {
    install_wheel
    for input in recordings/training profiles/training-stacks.json.gz profiles/tile_blur.sqlite.gz ranks; do
        agrees explain "$FIXTURES/$input" --out r
        [ -s old/r/findings.csv ]
    done
}

# auditwheel cannot see this library, which lies inside the program.
test_the_tracer_loads() {
    local tracer=$ROOT/build/portable/libstreamlab-trace.so
    [ -e "$tracer" ] || skip "a build with no CUPTI has no tracer"
    install_wheel
    exits 0 on_old_glibc "$TOOLS/python" -c 'import ctypes, os, pathlib, sys
program, tracer = (pathlib.Path(name).read_bytes() for name in sys.argv[1:])
assert tracer in program
assert ctypes.CDLL(sys.argv[2], os.RTLD_NOW).InitializeInjection() == 1' "$PORTABLE" "$tracer"
}

test_it_carries_the_same_notices() {
    install_wheel
    cmp "$ROOT/build/NOTICES" site/*.dist-info/extra_metadata/NOTICES
}
