# shellcheck shell=bash
# The command line and configs, through the program built on a fake GPU.
LAB=$ROOT/build/streamlab-fake

test_a_config_mistake_exits_2_before_any_work() {
    printf '[a]\nstreams = 2\nlenght = 1ms\n' >bad.ini
    exits 2 "$LAB" run bad.ini
    has err bad.ini:3 "'lenght'" "'length'"
    equal "$(echo *)" "bad.ini err out"
}

test_bad_command_lines_exit_2() {
    exits 2 "$LAB"
    exits 2 "$LAB" rnu
    has err "'rnu'" "'run'"
    exits 2 "$LAB" run --fast
    has err unknown --fast
    exits 2 "$LAB" run --device
    exits 2 "$LAB" run --device -1
    exits 2 "$LAB" check streams = 4
    has err spaces "'='"
    exits 2 "$LAB" run missing.ini
    has err missing.ini "No such file"
    exits 2 "$LAB" run "$ROOT/configs/pitfalls.ini" --only queus
    has err "'queus'" "'queues'"
    exits 2 env CUDA_DEVICE_MAX_CONNECTIONS=many "$LAB" run
    has err CUDA_DEVICE_MAX_CONNECTIONS "'many'"
}

test_with_no_gpu_run_exits_3_and_says_why() {
    exits 3 env CUDA_VISIBLE_DEVICES= "$ROOT/build/streamlab" run
    has err "no usable GPU: "
    equal "$(echo *)" "err out"
}

test_a_shipped_config_is_known_by_its_name_unless_a_file_has_that() {
    for config in "$ROOT"/configs/*.ini; do
        grep -q '^file *=' "$config" && continue
        exits 0 "$LAB" check "$config" --plan
        sed "s|$config||" out >from-file
        exits 0 "$LAB" check "$(basename "$config" .ini)" --plan
        equal "$(wc -l <out) $(tail -20 out | grep -v point)" "$(wc -l <from-file) $(tail -20 from-file | grep -v point)"
    done
    exits 0 "$LAB" check fanout
    states out $((7 * 16)) "[fanout]"
    exits 2 "$LAB" check configs/fanout.ini
    has err "just fanout"
    exits 2 "$LAB" check N=1..4
    has err "'N'" "'streams'"
    echo "streams = 1..3" >fanout
    exits 0 "$LAB" check fanout
    states out "3 3" streams
}

test_every_shipped_config_checks() {
    for config in "$ROOT"/configs/*.ini; do
        grep -q '^file *=' "$config" || exits 0 "$LAB" check "$config" # those need a compiler
    done
    exits 0 "$LAB" check "$ROOT/configs/fanout.ini"
    states out $((7 * 16)) "[fanout]"
}

test_an_impossible_combination_is_refused_alone_and_skipped_in_a_sweep() {
    exits 2 "$LAB" check steps='kernel sync' launch=graph
    has err "sync step" graph
    exits 0 "$LAB" run steps='kernel sync' launch=streams,graph streams=2 --out r --no-graphs
    equal "$(column r status)" "ok skipped"
    has out launch=graph "sync step"
}

test_the_manual_has_every_key() {
    exits 0 "$LAB" keys
    equal "$(awk '$1 == "length" && $2 == "=" { print $3 }' out)" 1ms
    while read -r key; do
        has "$ROOT/docs/reference.md" "\`$key\`"
    done < <(sed -n 's/^\([a-z_]*\) = .*/\1/p' out)
}

test_make_run_passes_its_variables_on() {
    ln -s "$ROOT"/{Makefile,configs,packaging,scripts,tests} .
    mkdir build
    ln -s "$LAB" build/streamlab
    exits 0 env -u MAKEFLAGS make -o build/streamlab run N=1,2,4 LENGTH=50us
    equal "$(column results/latest streams)" "1 2 4"
    equal "$(column results/latest length_us)" "50 50 50"
    rm results/latest/graphs/time.png
    exits 0 env -u MAKEFLAGS make -o build/streamlab plot
    [ -s results/latest/graphs/time.png ]
}
