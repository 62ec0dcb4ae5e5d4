# shellcheck shell=bash
# Priorities, partitions, dependent launch and signals, on a real GPU.

test_the_controls_match_plain_cuda() {
    measure "$ROOT/tests/fixtures/controls.ini" max_time=0 --no-rerun
    need_132_sms
    matches_the_readings 0.1 30
    equal "$(column r limit | cut -d' ' -f1-4,7-8)" "sm-resources none sm-resources sm-resources host-work none"
}

test_every_control_runs_in_every_launch_mode() {
    measure "$ROOT/tests/fixtures/controls-everywhere.ini" --no-rerun
    lacks r/summary.csv ,failed,
    need_132_sms
    equal "$(column r status | tr ' ' '\n' | grep -c skipped)" 1
}

test_a_wait_holds_its_stream_whichever_thread_issues_it() {
    measure kernel=spin streams=2 'steps=wait(a)@0 kernel@0 cpu@1 kernel@1 signal(a)@1' launch=streams,threads \
        max_time=0 --no-rerun
    for wall in $(column r wall_us); do
        holds "$wall > 3000 && $wall < 3200"
    done
}
