# shellcheck shell=bash
# streamlab explain and compare, on other tools' profiles.
LAB=$ROOT/build/streamlab-fake
PROFILES=$ROOT/tests/fixtures/profiles

test_a_profile_gives_the_report_the_page_and_the_marks() {
    exits 0 "$LAB" explain "$PROFILES/training-stacks.json.gz" --out r
    equal "$(explanation r '.gpus[0].pass_count, (.findings[0] | .fix, .file, .line, .caller)')" "6 pin training.py 34 load_batch"
    near "$(a_pass r "$(column r untraced_us)")" 11050 50
    near "$(a_pass r "$(finding r saves_us | head -1)")" 6380 50
    equal "$(cells r/pass.csv version | sort -u | xargs)" "predicted recorded"
    equal "$(grep -c 'class="recipe"' r/report.html)" "$(fixes r | wc -w)"
    [[ ! -e r/samples.csv && ! -e r/cures.csv ]]
    has r/report.html Predicted "fix 1"
    has r/report.html 'class="wait guilty aside"'
    jq -r '.traceEvents[].name' r/graphs/timeline.json >marks
    equal "$(grep -c '^ProfilerStep#' marks)" 6
    grep -qFx "$(explanation r '.findings[0].title')" marks
    mv out first
    exits 0 "$LAB" report r
    cmp first out
    exits 0 "$LAB" explain r --out again --no-graphs
    for file in summary.csv findings.csv totals.csv pass.csv path.csv explanation.json; do
        cmp r/$file again/$file
    done
}

sum_of() {
    cells "$1" "$2" | awk '{ sum += $1 } END { print sum }'
}

test_the_page_shows_the_call_tree_the_passes_and_the_path() {
    exits 0 "$LAB" explain "$ROOT/tests/fixtures/recordings/training" --out r
    near "$(awk '{ sum += $NF } END { print sum }' r/path.folded) / $(column r untraced_us)" 1 0.001
    equal "$(head -1 r/path.folded | sed -E 's/.*;(.*;.*) [0-9]+$/\1/')" "load_batch (training.py:35);copy: pageable upload"
    near "$(awk '{ print $NF; exit }' r/path.folded)" "$(path r copy "pageable upload" path_us)" 1
    has r/report.html '<div class="flame">'
    has r/report.html ">pageable upload</span>"
    equal "$(sum_of r/passes.csv is_window)" 7
    holds "$(sum_of r/pass.csv on_path) >= 4"
    equal "$(cells r/pass.csv lane_name | sort -u | paste -sd,)" "default stream,host thread,stream 1"
    python3 -c 'import json
path = [e for e in json.load(open("r/graphs/timeline.json"))["traceEvents"] if e.get("cat") == "path"]
path.sort(key=lambda e: e["ts"])
assert all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in zip(path, path[1:]))
assert sum(e["dur"] for e in path) > 0.9 * (path[-1]["ts"] - path[0]["ts"]) > 0'
}

test_a_profile_is_the_same_packed_or_not_and_under_any_name() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    gzip -dc "$PROFILES/tile_blur.sqlite.gz" >"a?b#c%.json"
    exits 0 "$LAB" explain "$PROFILES/tile_blur.sqlite.gz" --out packed --no-graphs
    exits 0 "$LAB" explain "a?b#c%.json" --out plain --no-graphs
    cmp packed/findings.csv plain/findings.csv
    equal "$(fixes plain)" reuse
    rmdir temporary
    truncate -s 150000 "a?b#c%.json"
    exits 2 "$LAB" explain "a?b#c%.json"
    has err "cut off"
}

test_an_nsys_report_is_given_its_export_command() {
    echo anything >"my run's.nsys-rep"
    exits 2 "$LAB" explain "my run's.nsys-rep"
    has err "nsys export --type sqlite --output 'my run'\\''s.sqlite' 'my run'\\''s.nsys-rep'"
    [ ! -e results ]
}

test_a_window_that_is_not_there_is_refused_with_what_is() {
    exits 2 "$LAB" explain "$PROFILES/small.json" --range step
    has err "'ProfilerStep'"
    exits 2 "$LAB" explain "$PROFILES/small.json" --from 1s
    states err "0.001008s 0.008365s"
    exits 2 "$LAB" explain "$PROFILES/small.json" --whole --to 1ms
    exits 2 "$LAB" explain "$PROFILES/small.json" --from 2ms --to 1ms
    [ ! -e results ]
    exits 0 "$LAB" explain "$PROFILES/small.json" --from 2.1ms --to 6.3ms --out r --no-graphs
    equal "$(column r wall_us) $(column r kernels) $(column r window)" "4200.000 4 times"
}

# shellcheck disable=SC2016 # the command must stay text
test_a_strangers_names_stay_text() {
    sed 's/scale(float\*)/k<img src=x>`touch${IFS}ran`\\u001b[2J/; s/train.py/=cmd<b>.py/; s/Made-up/\\"><i>/' "$PROFILES/small.json" >bad.json
    exits 0 "$LAB" explain bad.json --out r
    has out 'k<img src=x>`touch${IFS}ran`?[2J'
    has r/report.html "k&#60;img src=x&#62;"
    lacks r/report.html "<img src=x"
    lacks r/report.html "<b>.py"
    lacks out $'\e'
    equal "$(finding r file | head -1)" "'=cmd<b>.py"
    lacks r/findings.csv ",=cmd"
    equal "$(find . -name ran)" ""
}

test_compare_says_what_changed_for_a_pass() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    exits 0 "$LAB" explain "$PROFILES/training-fixed.json.gz" --out fixed --no-graphs
    exits 0 "$LAB" compare "$PROFILES/training.json.gz" fixed --threshold 5% --format json
    near "$(change "mean pass" .before_us)" 11580 10
    near "$(change "mean pass" .after_us)" "$(column fixed pass_us)" 0.01
    states out "11.6 ms 3.49 ms 69.9%" shorter
    equal "$(change "mean pass" .verdict) $(change "pageable upload" .verdict) $(change cudaMemcpyAsync .verdict)" "faster gone less"
    exits 1 "$LAB" compare fixed "$PROFILES/training.json.gz" --threshold 5%
    equal "$(awk '/REGRESSED/ { print $1, $3 }' out | head -1)" "3.49 11.6"
    exits 0 "$LAB" compare "$PROFILES/training.json.gz" "$PROFILES/training-stacks.json.gz" --threshold 1% --format json
    equal "$(change "mean pass" .verdict) $(change "median pass" .verdict)" "same same"
    rmdir temporary
}

test_a_profile_is_read_from_standard_input_or_a_folder() {
    exits 0 "$LAB" explain "$PROFILES/small.json" --out plain --no-graphs
    gzip -c "$PROFILES/small.json" | "$LAB" explain - --out piped --no-graphs >out
    cmp plain/findings.csv piped/findings.csv
    gzip -dc "$PROFILES/tile_blur.sqlite.gz" | "$LAB" explain - --out database --no-graphs >out
    equal "$(fixes database)" reuse
    mkdir -p logs/run
    cp "$PROFILES/small.json" logs/run/myhost_4242.1700000000000000000.pt.trace.json
    echo '{"lr": 1}' >logs/meta.json
    exits 0 "$LAB" explain logs --out found --no-graphs
    equal "$(explanation found '.program, .gpus[0].pass_count')" "profile 4"
    equal "$(grep -rl myhost found | xargs)" ""
    cmp plain/findings.csv found/findings.csv
    sed s/ncclKernel_AllReduce/own_kernel/ "$PROFILES/small.json" >logs/worker1.json
    exits 2 "$LAB" explain logs
    has err "several profiles"
}

test_a_profile_with_no_stacks_is_told_how_to_get_them() {
    exits 0 "$LAB" explain "$PROFILES/training.json.gz" --no-graphs
    has out with_stack=True
}

test_the_phases_are_listed() {
    exits 0 "$LAB" explain "$ROOT/tests/fixtures/recordings/training" --out r --no-graphs
    equal "$(cells r/phases.csv pass_count | xargs)" 7
    near "$(a_pass r "$(column r untraced_us)")" 6620 30
    equal "$(cells r/phases.csv file | xargs) $(cells r/phases.csv line | xargs)" "tests/programs/training.py 41"
    equal "$(cells r/phases.csv phase | xargs) $(cells r/phases.csv is_window | xargs)" "start-up loop end 0 1 0"
}

# An earlier release stored no explanation.json, so its tables are read.
test_sorting_a_folders_tables_changes_nothing() {
    exits 0 "$LAB" explain "$PROFILES/training-stacks.json.gz" --out r
    cp -r r clean
    mv out first
    rm r/explanation.json
    for file in r/*.csv r/timelines/*.csv; do
        { head -n 1 "$file" && tail -n +2 "$file" | sort -r; } >sorted
        mv sorted "$file"
    done
    exits 0 "$LAB" report r
    cmp first out
    cmp clean/report.html r/report.html
    sed -i 's/,[^,]*$//' r/totals.csv # as an earlier release wrote it, with no numbers
    exits 0 "$LAB" report r
    cmp first out
}

test_a_damaged_explanation_is_refused_by_name() {
    exits 0 "$LAB" explain "$PROFILES/small.json" --what-if 'kernel:*=0' --out r --no-graphs
    mv r/explanation.json whole.json
    head -c 500 whole.json >r/explanation.json
    exits 2 "$LAB" report r
    has err r/explanation.json
    for member in 'phases[0].end_us' 'what_if[0].saves_us' 'path[0].cause'; do
        jq ".$member = null" whole.json >r/explanation.json
        exits 2 "$LAB" report r
        has err "${member##*.}" empty
    done
    jq '.drawings.activity[2][1] = null' whole.json >r/explanation.json
    exits 2 "$LAB" report r
    has err busy_percent empty
}

# hashing FILE LAUNCHES STREAMS [STALL_EVERY]: a profile whose kernels take 500 us each. With a
# stall, the host waits for each kernel, and is 5 ms late for some.
hashing() {
    awk -v count="$2" -v streams="$3" -v every="${4:-0}" '
        function event(category, name, start, length_us, more) {
            printf "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d,", category, name, start, length_us
            printf "\"args\":{\"correlation\":%d%s}},\n", id, more
        }
        BEGIN {
            print "["
            for (n = 0; n < count; n++) {
                id++
                now += every && n % every == every - 1 ? 5000 : 0
                event("cuda_runtime", "cudaLaunchKernel", now += 5, 4)
                s = n % streams
                start = free[s] > now + 4 ? free[s] : now + 4
                event("kernel", "hash", start, 500, ",\"stream\":" s + 7 ",\"grid\":[1,1,1],\"block\":[32,1,1]")
                free[s] = start + 500
                if (every) {
                    id++
                    event("cuda_runtime", "cudaDeviceSynchronize", now + 4, 500)
                    now = free[s]
                }
            }
            print "{}]"
        }' >"$1"
}

test_compare_sets_like_work_side_by_side() {
    hashing eight.json 320 8
    hashing one.json 320 1
    hashing longer.json 960 1
    exits 1 "$LAB" compare eight.json one.json --threshold 5% --format json
    near "$(change window .before_us)" "320 / 8 * 500" 50
    near "$(change window .after_us)" "320 * 500" 50
    states out "40 320"
    exits 1 "$LAB" compare eight.json longer.json --threshold 5% --format json
    near "$(change window .before_us)" "320 / 8 * 500" 50
    near "$(change window .after_us)" "960 * 500 / 3" 50
    states out 3 divided
    exits 0 "$LAB" compare one.json longer.json --threshold 5% --format json
    equal "$(change "mean pass" '.before_us, .after_us | round')" "500 500"
}

test_compare_sees_a_stall_in_some_passes() {
    hashing steady.json 40 1 1000
    hashing stalling.json 40 1 4
    exits 1 "$LAB" compare steady.json stalling.json --threshold 5% --format json
    near "$(change "mean pass" .before_us)" "5 + 4 + 500" 1
    near "$(change "mean pass" .after_us)" "509 + 5000 / 4" 1
    equal "$(change "mean pass" .verdict) $(change "median pass" .verdict)" "REGRESSED same"
    states out "509 us 1.76 ms"
}

test_compare_does_not_scale_away_more_work_in_a_pass() {
    hashing one.json 40 1 1000
    hashing long.json 120 1 1
    sed '/"kernel"/{p;s/"hash"/"extra"/;s/"dur":500/"dur":1/}' long.json >more.json
    exits 1 "$LAB" compare one.json more.json --threshold 5% --format json
    near "$(change "mean pass" .before_us)" 509 1
    near "$(change "mean pass" .after_us)" "509 + 5000 * 119 / 120" 1
}

test_the_json_is_the_stored_explanation_and_has_just_what_its_schema_names() {
    sed 's/"type": "object",/& "additionalProperties": false,/' "$ROOT/docs/explanation.schema.json" >strict.json
    exits 0 "$LAB" explain "$PROFILES/training-stacks.json.gz" --what-if 'copy:*=0.5' --out r --no-graphs --format json
    cmp <(jq . out) <(jq 'del(.drawings)' r/explanation.json)
    equal "$(jq -r '.findings[0].fix' out)" pin
    exits 0 jsonschema -i r/explanation.json strict.json
    "$LAB" report "$ROOT/tests/fixtures/format-1-trace" --no-graphs --format json >first.json 2>err
    exits 0 jsonschema -i first.json strict.json
    jq '.path[0].cause = "luck"' r/explanation.json >wrong.json
    exits 1 jsonschema -i wrong.json strict.json
}

test_a_report_opens_with_the_path_and_answers_questions() {
    exits 0 "$LAB" explain "$PROFILES/training-stacks.json.gz" --out r --no-graphs \
        --what-if 'copy:aten::to=2' --what-if 'blocked:training.py:29=0' --what-if 'kernel:*gemm*=0.5'
    local copy sleep saved
    copy=$(path r copy "pageable upload" path_us)
    sleep=$(path r blocked sleep path_us)
    near "$(a_pass r "$copy")" 6740 10
    near "$(a_pass r "$sleep")" 2130 10
    near "$(cells r/path.csv path_us | paste -sd+)" "$(column r untraced_us)" 0.1
    mapfile -t saved < <(cells r/what_if.csv saves_us)
    near "${saved[0]}" "-$copy" 5
    near "${saved[1]}" "$sleep" 5
    equal "${saved[2]}" 0.000
    states out "17.8 ms 6.74 ms 61%" more
    states out "11.1 ms" "no change"
    has r/report.html ">blocked: sleep</span>"
}

test_a_question_that_matches_nothing_lists_near_names_and_leaves_no_folder() {
    exits 0 "$LAB" explain "$PROFILES/small.json" --no-graphs
    local before
    before=$(ls -l results)
    exits 2 "$LAB" explain "$PROFILES/training-stacks.json.gz" --what-if 'wait:train.py:34=0'
    has err "'wait:train.py:34=0'" nothing "'training.py:34'"
    equal "$(ls -l results)" "$before"
    exits 2 "$LAB" explain "$PROFILES/small.json" --what-if 'blocked:*=0' --out r
    [ ! -e r ]
}

test_a_grid_counts_in_all_three_dimensions_on_a_gpu_that_is_named() {
    hashing flat.json 40 1
    sed 's/"grid":\[1,1,1\]/"grid":[2,3,11]/' flat.json >cube.json
    exits 0 "$LAB" explain cube.json --no-graphs
    lacks out SMs
    equal "$(explanation results/latest '.gpus[0].sms_used_percent')" null
    jq '{deviceProperties: [{id: 1, name: "Made-up", numSms: 88}], traceEvents: .}' cube.json >named.json
    exits 0 "$LAB" explain named.json --out r --no-graphs
    near "$(column r sms_used_percent)" "100 * 2 * 3 * 11 / 88" 0.01
    states out "75% 88" SMs
}

test_a_single_upload_is_spoken_of_in_the_singular() {
    exits 0 "$LAB" explain "$ROOT/tests/fixtures/profiles/training.json.gz" --from 0 --to 8ms --no-graphs
    has out "1 upload of 32 MiB comes " " moves "
}

# Each has the passes that its own release found, and opens again from the folder that explain writes.
test_recordings_of_each_earlier_version_open() {
    while read -r name passes fix; do
        equal "$(head -1 "$ROOT/tests/fixtures/earlier/$name/recording.bin")" "streamlab recording ${name:8:1}"
        exits 0 "$LAB" explain "$ROOT/tests/fixtures/earlier/$name" --out "$name" --no-graphs
        equal "$name $(column "$name" pass_count) $(finding "$name" fix | head -1)" "$name $passes $fix"
        exits 0 "$LAB" explain "$name" --out "$name-again" --no-graphs
        cmp "$name"/path.csv "$name-again"/path.csv
    done <<'END'
version-1-training 13 pin
version-1-tile_archiver 103 overlap-host
version-2-adapter_tuner 18 freeze
version-2-embedding_server 62 pin
END
}

test_the_brief_form_has_a_passs_figures_in_a_few_kb() {
    exits 0 "$LAB" explain "$ROOT/tests/fixtures/recordings/training" --out r --no-graphs --format brief
    holds "$(wc -c <out) < 6000"
    near "$(jq .time_us out)" "$(a_pass r "$(column r untraced_us)")" 1
    near "$(jq '.fixes[0].saving_us' out)" "$(a_pass r "$(finding r saves_us | head -1)")" 1
    near "$(jq '[.account[] | select(.depth == 0).percent] | add' out)" 100 0.5
    equal "$(jq '.times_are_predicted, (.fixes[] | .line, .sure)' out | xargs)" "true 35 true 35 false 30 false"
    near "$(jq '.fixes[-1].time_after_this_and_earlier_fixes_us + .all_fixes_saving_us - .time_us' out)" 0 1
    exits 0 "$LAB" report "$ROOT/tests/fixtures/format-1-trace" --no-graphs --format brief
    equal "$(jq '.fixes[0] | .lost_us, has("saving_us"), has("sure")' out | xargs)" "35884.4 false false"
    exits 0 "$LAB" report "$ROOT/tests/fixtures/fanout" --no-graphs --format brief
    equal "$(jq -r '.[0].points[] | select(.length == "10us" and .streams == "16").wall' out)" "85.6 us"
}
