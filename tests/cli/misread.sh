# shellcheck shell=bash
# Recordings that are easy to misread.
LAB=$ROOT/build/streamlab-fake
FAULTS=$ROOT/tests/fixtures/faults
SMALL=$ROOT/tests/fixtures/profiles/small.json

explained() {
    rm -rf r
    exits 0 "$LAB" explain "$@" --out r --no-graphs
}

test_older_nsight_exports_get_their_account_and_their_gpu() {
    explained "$FAULTS/prefetched-result.sqlite.gz"
    near "$(explanation r '.path[] | select(.cause == "kernel") | .path_us') / $(column r untraced_us)" 1 0.001
    states r/explanation.json 1 prefetch
    explained "$FAULTS/event-wait-2022.sqlite.gz"
    near "$(a_pass r "$(path r kernel advance at_most_us)")" 992 10
    explained "$FAULTS/old-gpu-table.sqlite.gz"
    equal "$(column r sms_used_percent) $(jq .device.sms r/meta.json)" "100.000 68"
}

test_files_that_give_no_ranks_are_named() {
    explained "$FAULTS/ranks-unnamed"
    equal "$(explanation r '.ranks[] | .source, .late_us')" "a.json 24000 b.json 0"
    has out "0 is a.json" "1 is b.json"
}

test_text_is_cut_between_letters() {
    explained "$FAULTS/long-chinese-name.json.gz"
    for file in out r/*.{csv,json,html,folded} r/timelines/*; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "$file"
    done
}

test_of_several_cycles_the_latest_is_explained_and_no_host_is_named() {
    mkdir logs
    sed 's/scale(/earlier(/' "$SMALL" >logs/myhost_42.999.pt.trace.json
    cp "$SMALL" logs/myhost_42.1000.pt.trace.json
    explained logs
    equal "$(grep -rl 'myhost\|earlier(' r | xargs)" ""
    states out 1 "left out"
    for name in "myhost_1.x.pt.trace (1).json" "Copy of myhost_1.17.json"; do
        cp "$SMALL" "$name"
        explained "$name"
        equal "$(grep -rl myhost r | xargs)" ""
    done
}

# One frame that asks for a window of 2 GiB, as zstd --long=31 does, with a block that is not packed.
test_a_zstd_file_with_a_long_window_is_read() {
    python3 -c 'import sys
text = open(sys.argv[1], "rb").read()
sys.stdout.buffer.write(b"\x28\xb5\x2f\xfd\x00\xa8" + (len(text) << 3 | 1).to_bytes(3, "little") + text)' "$SMALL" >small.zst
    explained small.zst
    equal "$(column r pass_count)" 4
    truncate -s -100 small.zst
    exits 2 "$LAB" explain small.zst
    has err "cut off"
}

# steps FILE PYTHON: a profile of `count` steps, each of `runs` runs of four kernels of 1 ms and a wait.
# The statement may change those, the kernels' `name`, and the `host` time after a step. `fate` gives
# what is recorded of a kernel.
steps() {
    python3 - "$2" >"$1" <<'END'
import json, sys
count, runs, length, name, call, host = 20, 1, 1000, "layer", "cudaLaunchKernel", 0
fate = lambda step, layer, event: [event]
exec(sys.argv[1])
events, now, free = [], 1000, 0
def add(category, name, start, length, **args):
    return dict(ph="X", cat=category, name=name, pid=1, tid=1, ts=start, dur=length, args=args)
for step in range(count):
    for layer in range(4 * runs):
        if layer == 0 or call == "cudaLaunchKernel":
            id = len(events) + 1
            events.append(add("cuda_runtime", call, now, 4, correlation=id))
            now += 5
        start = max(now, free + 1)
        free = start + length
        events += fate(step, layer, add("kernel", f"{name}{'abcd'[layer % 4]}", start, length, correlation=id,
                                        stream=7, device=0, grid=[500, 1, 1], block=[128, 1, 1]))
    events.append(add("cuda_runtime", "cudaDeviceSynchronize", now, free + 3 - now, correlation=len(events) + 1))
    now = free + 5 + host
json.dump(events, sys.stdout)
END
}

test_lost_kernels_are_not_taken_for_an_idle_gpu() {
    steps lost.json 'host = 2000; fate = lambda step, layer, event: [event] * (layer < 2)'
    explained lost.json
    equal "$(fixes r) $(column r limit)" " unknown"
    near "$(column r lost_launches_percent)" 50 2
    states out 50% Warning
    lacks out "idle for"
    steps nodes.json 'call = "cudaGraphLaunch"; fate = lambda step, layer, event: [event] * (layer < 2)'
    explained nodes.json --format json
    near "$(column r unexplained_waits_percent)" 50 3
    equal "$(printed '.warnings | length')" 1
    states out 50% waits
    steps timeless.json 'fate = lambda step, layer, event: [dict(event, ts=0, dur=0) if step >= 10 else event]'
    explained timeless.json
    states out 50% launches
    equal "$(fixes r)" ""
}

test_a_wait_for_another_gpu_or_a_host_function_is_no_sign_of_lost_work() {
    steps gpus.json 'fate = lambda step, layer, event: [dict(event, args=dict(event["args"], device=int(layer > 0)))]'
    steps function.json 'fate = lambda step, layer, event: [event] if layer < 3 else [
    dict(event, cat="cuda_runtime", name="cudaLaunchHostFunc", ts=now - 1, dur=0.5, args=dict(correlation=10**6 + step)),
    dict(event, dur=1)]'
    for file in gpus.json function.json; do
        explained $file
        equal "$(explanation r '.gpus[0].unexplained_waits_percent, any(.gpus[]; .limit == "unknown")')" "0 false"
    done
}

test_compare_sees_a_step_that_runs_the_model_twice_and_passes_more_steps() {
    steps once.json ''
    steps twice.json 'runs = 2'
    steps longer.json 'count = 60'
    steps renamed.json 'name = "block"'
    exits 1 "$LAB" compare once.json twice.json --threshold 5% --format json
    near "$(change window .before_us)" "20 * 4 * 1000" 400
    near "$(change window .after_us)" "20 * 8 * 1000" 400
    exits 0 "$LAB" compare once.json longer.json --threshold 5%
    states out "80.3 ms 241 ms"
    steps slower.json 'length = 1500'
    exits 1 "$LAB" compare twice.json slower.json --threshold 5%
    exits 0 "$LAB" compare once.json renamed.json --threshold 5%
}

test_compare_lists_the_hosts_rows_and_tells_of_another_host() {
    steps quick.json 'host = 1000'
    steps slow.json 'host = 3000'
    exits 1 "$LAB" compare quick.json slow.json --threshold 5% --format json
    near "$(printed '.changes[] | select(.kind == "host" and .verdict == "more") | .after_us - .before_us')" "(3000 - 1000) * 19 / 20" 5
    exits 0 "$LAB" compare quick.json slow.json
    grep -qE '\+(1\.9.|2\.0.) ms .* more +before cudaLaunchKernel' out || fail "$(cat out)"
    cp -r "$ROOT/tests/fixtures/recordings/tile_blur" here
    cp -r here there
    exits 0 "$LAB" compare here there
    lacks out hosts
    jq '.trace_costs |= with_entries(if .key | test("^launch") then .value *= 2 else . end)' here/meta.json >there/meta.json
    exits 0 "$LAB" compare here there
    states out "1.5 us 3.0 us" launch
    has out hosts
}

test_compare_fails_a_window_that_misses_its_runs_work() {
    steps steady.json ''
    explained steady.json
    mv r whole
    explained steady.json --to 9ms
    exits 1 "$LAB" compare whole r --threshold 5% --format json
    states out "100% 12%"
    equal "$(printed '.passed, (.changes | length)')" "false 0"
}

# The flags and the extra field of a member that WinZip's AES has encrypted.
test_an_encrypted_zip_is_refused() {
    python3 -c 'import struct, sys
extra = struct.pack("<HHH2sBH", 0x9901, 7, 2, b"AE", 3, 0)
header = struct.pack("<4sHHHHHIIIHH", b"PK\3\4", 51, 1, 99, 0, 0, 0, 128, 100, 6, len(extra))
sys.stdout.buffer.write(header + b"a.json" + extra + bytes(128))' >locked.zip
    exits 2 "$LAB" explain locked.zip
    has err Passphrase
}

# Each step allocates, and two in five are slow at it. The fix takes next to nothing off the others.
test_the_pass_that_is_drawn_is_one_that_the_fix_shortens() {
    steps p.json '
def fate(step, layer, event):
    global host
    host = 20000 if step % 5 < 2 else 60
    calls = [add("cuda_runtime", name, free + 10 + i * host / 2, host / 2 - 10, correlation=9000 + 2 * step + i)
             for i, name in enumerate(["cudaMalloc", "cudaFree"])]
    return [event] + calls * (layer == 3)'
    exits 0 "$LAB" explain p.json --out r --no-graphs
    equal "$(fixes r | cut -d' ' -f1)" reuse
    near "$(grep ^recorded r/pass.csv | cut -d, -f5 | sort -g | tail -1)" 24000 200
    near "$(grep ^predicted r/pass.csv | cut -d, -f5 | sort -g | tail -1)" 4000 200
}
