# shellcheck shell=bash
# Installing, and what is installed.
LAB=$ROOT/build/streamlab

test_an_archive_installs_and_works_with_its_source_gone() {
    unset MAKEFLAGS
    local archive=$PWD/source.tar.gz
    exits 0 make -C "$ROOT" dist ARCHIVE="$archive"
    mkdir "the source" "any folder"
    tar -xzf "$archive" -C "the source" --strip-components 1
    local places=(-C "the source" NVCC= CFLAGS=-O0 DESTDIR="$PWD/a stage" PREFIX="/my tools")
    exits 0 make "${places[@]}" install
    cp -r "a stage/my tools" "moved away"
    exits 0 make "${places[@]}" uninstall
    equal "$(find "a stage" -type f)" ""
    # shellcheck disable=SC2088 # make must expand it
    HOME=$PWD/home exits 0 make -C "the source" NVCC= 'PREFIX=~/two  spaces' install
    [ -x "home/two  spaces/bin/streamlab" ]
    rm -r "the source"
    cd "any folder" || return
    exits 0 "../moved away/bin/streamlab" predict "../moved away/share/streamlab/configs/fanout.ini"
    [ -s results/latest/graphs/time.png ]
    has "../moved away/share/streamlab/NOTICES" "GNU LESSER GENERAL PUBLIC LICENSE"
    [ -s "../moved away/share/man/man1/streamlab.1" ]
}

# targets GOAL: those for which it would compile a kernel, on a machine with one GPU of 8.9.
targets() {
    mkdir -p bin
    printf '#!/bin/sh\necho 8.9\n' >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    PATH=$PWD/bin:$PATH MAKEFLAGS='' make -C "$ROOT" --dry-run BUILD="$PWD/build" "$1" |
        grep -m 1 -- '-c kernels/' | grep -o 'code=[a-z_0-9]*' | cut -d= -f2 | xargs
}

test_make_run_compiles_only_for_the_gpus_that_are_present() {
    command -v nvcc >/dev/null || skip "it needs nvcc"
    [[ $(targets run) =~ ^sm_89\ compute_[67].\ compute_89$ ]] || fail "run: $(targets run)"
    has <(targets install) "sm_80 sm_86 sm_87 sm_89 sm_90"
}

test_the_man_page_and_the_manual_have_every_command_and_flag() {
    exits 0 "$LAB" --help
    sed 's/\\-/-/g' "$ROOT/packaging/streamlab.1" >page
    while read -r word; do
        has page "$word"
        has "$ROOT/docs/reference.md" "$word"
    done < <(grep -oE -- '--[a-z-]+|^  streamlab [a-z]+' out)
}

# completes WORD...: what bash would offer for the last word.
completes() {
    # shellcheck source=packaging/completion.bash
    . "$ROOT/packaging/completion.bash"
    COMP_WORDS=("$LAB" "$@")
    COMP_CWORD=$#
    _streamlab "$LAB" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion_knows_commands_flags_keys_and_choices() {
    equal "$(completes c)" "compare check calibrate"
    equal "$(completes compare --th)" "--threshold"
    equal "$(completes run stream)" "stream_kind= streams="
    equal "$(completes run launch = g)" "gated graph"
    equal "$(completes run order =)" "depth breadth"
    equal "$(completes report --format m)" "markdown"
    equal "$(completes report --format = j)" "json"
    equal "$(completes run launch = graph,th)" "graph,threads"
}

test_packages_are_installed_at_a_terminal_only_after_a_yes() {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>"%s/asked"\n' "$PWD" | tee bin/apt-get >bin/sudo
    chmod +x bin/*
    export PATH=$PWD/bin:$PATH CC=false
    local deps=$ROOT/scripts/deps.sh
    exits 1 script -qec "'$deps' test </dev/null" /dev/null <<<""
    has out "missing: libcmocka-dev"
    [ ! -e asked ]
    exits 0 script -qec "'$deps' test" /dev/null <<<"y"
    has asked "--no-install-recommends libcmocka-dev"
    rm asked
    exits 0 setsid --wait "$deps" test
    has asked libcmocka-dev
}

test_two_groups_are_installed_one_after_the_other() {
    mkdir bin
    printf '#!/bin/sh\nmkdir lock && sleep 0.2 && echo "$*" >>asked && rmdir lock\n' >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    export PATH=$PWD/bin:$PATH CC=false
    setsid --wait "$ROOT/scripts/deps.sh" build &
    exits 0 setsid --wait "$ROOT/scripts/deps.sh" test
    wait $!
    equal "$(wc -l <asked)" 4
}
