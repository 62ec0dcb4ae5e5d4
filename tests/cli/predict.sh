# shellcheck shell=bash
# Predictions and profiles.
LAB=$ROOT/build/streamlab-fake
H100=$ROOT/configs/devices/h100.ini

test_everything_predicted_says_so_and_for_what() {
    exits 0 "$LAB" predict streams=1,16 length=10us,1ms --profile h200 --out r
    has out "predicted for NVIDIA H200"
    equal "$(column r limit)" "launch launch none none"
    for file in r/summary.csv r/cures.csv; do
        equal "$(cells $file source | sort -u), $(cells $file device | sort -u)" "predicted, NVIDIA H200"
    done
    for file in r/timelines/*.csv; do
        equal "$(cells "$file" predicted_for | sort -u)" "NVIDIA H200"
    done
    for graph in r/graphs/*.svg; do has "$graph" "predicted for NVIDIA H200"; done
    has r/graphs/timeline.json "(predicted)"
}

test_a_prediction_invents_no_noise() {
    exits 0 "$LAB" predict streams=4 --out a --no-graphs
    exits 0 "$LAB" predict streams=4 --out b --no-graphs
    cmp a/summary.csv b/summary.csv
    equal "$(column a event_us)" ""
    equal "$(wc -l <a/samples.csv)" 1
}

test_a_cold_start_is_refused_by_name() {
    exits 0 "$LAB" predict "$ROOT/configs/pitfalls.ini" --out r --no-graphs
    equal "$(cells r/summary.csv status | tail -1)" skipped
    has out model "start = cold"
    equal "$(column r limit) lazy-load" "$(column r experiment)"
}

test_an_edited_profile_is_used_however_it_was_saved() {
    sed 's/^resident_kernels = .*/  Resident_Kernels = "4"/; s/$/\r/' "$H100" >small.ini
    exits 0 "$LAB" predict streams=16 --profile small.ini --out r --no-graphs
    equal "$(column r peak) $(column r limit)" "4 grid-limit"
}

test_a_mistake_in_a_profile_is_named() {
    local edits=(
        's/^launch_us/lanch_us/' "'launch_us'"
        '/^gap_us/d' "gap_us is missing"
        's/^gap_us = .*/gap_us = 1,5/' "decimal point"
        's/^gap_us = .*/gap_us = 2us/' "no unit"
        's/^upload_gb_s = .*/upload_gb_s = 0/' "0 is not from"
        's/^sms = .*/sms = 0/' "sms is not from 1"
        's/^format = 1/format = 2/' "reads format 1"
    )
    for ((i = 0; i < ${#edits[@]}; i += 2)); do
        sed "${edits[i]}" "$H100" >bad.ini
        exits 2 "$LAB" predict --profile bad.ini
        has err "${edits[i + 1]}"
    done
    exits 2 "$LAB" predict --profile a100
    has err a100 h100 h200
}

test_a_measured_run_shows_the_prediction_beside_it() {
    exits 0 "$LAB" run streams=1,2 --profile h100 --out r
    exits 0 "$LAB" predict streams=1,2 --out p --no-graphs
    equal "$(column r source), $(column r predicted_us)" "measured measured, $(column p wall_us)"
    has r/graphs/time.svg "prediction for NVIDIA H100"
}

test_a_calibrated_profile_can_be_read_back() {
    exits 0 "$LAB" calibrate --out mine.ini
    exits 0 "$LAB" predict streams=2 --profile mine.ini --no-graphs
    equal "$(column results/latest source), $(column results/latest device)" "predicted, Test GPU"
    exits 1 "$LAB" calibrate --out nowhere/mine.ini
    equal "$(awk '$1 == "launch_us" { print $3 + 0 }' out)" 4
}

make_run_with_driver_answer() {
    echo "int cuInit(unsigned flags) { return $1; }" | cc -shared -x c - -o libcuda.so.1
    ln -sf "$ROOT"/{Makefile,configs,packaging,scripts,tests} .
    mkdir -p build
    ln -sf "$ROOT/build/streamlab" build/
    LD_LIBRARY_PATH=$PWD env -u MAKEFLAGS make -o build/streamlab run N=2 LENGTH=1ms
}

test_make_run_predicts_with_no_gpu_but_not_with_a_broken_one() {
    exits 2 make_run_with_driver_answer 999
    has err "no usable GPU"
    [ ! -e results ]
    ! grep -qs 'v000010DE.*bc03' /sys/bus/pci/devices/*/modalias || skip "this machine has a GPU"
    exits 0 make_run_with_driver_answer 100
    has err "no NVIDIA GPU" predict
    equal "$(column results/latest source)" predicted
}

test_one_length_is_drawn_against_what_is_swept() {
    exits 0 "$LAB" predict streams=1..16 --out r
    equal "$(plotted r/graphs/speedup.gp x_name) $(plotted r/graphs/speedup.gp line_count)" "streams 1"
}

test_a_graph_says_when_it_leaves_points_out() {
    exits 0 "$LAB" predict streams=2 length=10us..80us\ by\ 10us launch=streams,graph,fused result=copy,mapped --out r
    states r/graphs/split.svg "32 $((8 * 3 * 2))" points
    states r/graphs/modes.svg "24 $((8 * 3 * 2))" points
}

test_a_long_prediction_says_so_and_answers_an_interrupt() {
    timeout --foreground -k 1 2 "$LAB" predict streams=4096 grid=2000000000 >out 2>err || true
    has err sweep "(predicted)" "interrupt again"
}

test_a_grid_can_be_stated_for_each_sm() {
    sed 's/^sms = .*/sms = 20/' "$ROOT/configs/devices/h100.ini" >small.ini
    exits 0 "$LAB" predict streams=2 'grid=3, 1/SM..4/sm by x2, 5 per SM' --profile small.ini --out r --no-graphs
    equal "$(column r grid)" "3 20 40 80 100"
    exits 0 "$LAB" predict streams=2 'steps=kernel(grid=2/SM)' --profile small.ini --out s --no-graphs
    equal "$(column s steps)" "kernel(grid=40)"
    exits 2 "$LAB" check 'grid=8 SMs'
    has err 2/SM
    exits 2 "$LAB" check 'grid=1..2/SM'
}

test_a_key_that_only_some_points_use_adds_no_others() {
    exits 0 "$LAB" predict streams=4 launch=streams,threads threads=2,4 --out r --no-graphs
    equal "$(column r launch), $(column r threads)" "streams threads threads, 2 2 4"
    exits 0 "$LAB" predict streams=4 'steps=kernel, kernel d2h' 'bytes=1KiB, 2KiB' --out s --no-graphs
    equal "$(column s bytes)" "1024 1024 2048"
}

test_make_takes_its_variables_in_any_case_and_keys_too() {
    # shellcheck disable=SC2317 # exits calls it
    sweep() {
        env -u MAKEFLAGS make -n -C "$ROOT" predict "$@" | grep '^scripts/sweep.sh' | cut -d' ' -f4- |
            xargs env CONFIG="$ROOT/configs/fanout.ini" "$@" "$ROOT/scripts/sweep.sh" "$LAB" predict
    }
    exits 0 sweep n=4 Length=20us kernel=spin strems=3
    equal "$(column results/latest streams) $(column results/latest length_us) $(column results/latest kernel)" "4 20 spin"
    has err strems nothing
}

test_a_predictions_range_holds_what_was_measured() {
    exits 0 "$LAB" predict "$ROOT/configs/fanout.ini" --out r --no-graphs
    paste <(cells r/summary.csv wall_lo_us) <(cells "$ROOT/tests/fixtures/fanout/summary.csv" wall_us) \
        <(cells r/summary.csv wall_hi_us) >ranges
    equal "$(awk '$1 <= $2 && $2 <= $3' ranges | wc -l)" 112
    holds "$(awk 'END { print $3 / $1 }' ranges) < 1.07"
}

test_a_cure_within_the_models_error_is_not_offered() {
    exits 0 "$LAB" predict streams=16 length=10us --out r --no-graphs
    equal "$(paste <(cells r/cures.csv change) <(cells r/cures.csv source) <(cells r/cures.csv effect) | head -2 | xargs)" \
        "launch=graph predicted helps launch=threads predicted no-help"
    has out "launch=graph:" "(predicted"
    lacks out "$(cells r/cures.csv advice | sed -n 2p)"
    exits 0 "$LAB" predict streams=32 length=10us --out more --no-graphs
    equal "$(cells more/cures.csv change | sed -n 2p) $(cells more/cures.csv effect | sed -n 2p)" "launch=threads no-help"
    holds "$(cells more/cures.csv before_us | sed -n 2p) > 1.1 * $(cells more/cures.csv after_us | sed -n 2p)"
    lacks out launch=threads
}
