# shellcheck shell=bash
# A job of several ranks, from two real profiles in which rank 1 loads its batches 40 ms more slowly.
LAB=$ROOT/build/streamlab-fake
RANKS=$ROOT/tests/fixtures/ranks

# same_job INPUT ...: they give what the folder does.
same_job() {
    [[ -d job ]] || exits 0 "$LAB" explain "$RANKS" --no-graphs --out job
    rm -rf r
    exits 0 "$LAB" explain "$@" --no-graphs --out r
    cmp job/path.csv r/path.csv
}

# edited RANK PYTHON: that rank's profile, after the statement has changed `events`.
edited() {
    python3 -c 'import gzip, json, sys
profile = json.load(gzip.open(sys.argv[1]))
events = profile["traceEvents"]
exec(sys.argv[2])
json.dump(profile, sys.stdout)' "$RANKS/rank$1.json.gz" "$2"
}

test_the_late_rank_is_named_with_its_place_and_worth() {
    exits 0 "$LAB" explain "$RANKS" --no-graphs --out r
    equal "$(explanation r '.gpus[0].pass_count, .ranks[].last_count, .ranks[1].name')" "10 0 10 load_batch"
    near "$(explanation r '.ranks[1].alone_us - .ranks[0].alone_us')" "10 * 40000" 20000
    near "$(explanation r '.path[] | select(.name == "load_batch" and .rank == 1) | .at_most_us')" "10 * 40000" 20000
    has r/report.html "<td>10 of 10</td>"
    equal "$(column r untraced_us | tr ' ' '\n' | uniq | wc -l)" 1
    mv out first
    exits 0 "$LAB" report r --no-graphs
    cmp <(grep -v ^Report: first) out
    exits 0 "$LAB" report r --no-graphs --format markdown
    has out "| 1 | 10 of 10 |"
}

test_a_job_is_the_same_however_it_is_given() {
    same_job "$RANKS/rank1.json.gz" "$RANKS/rank0.json.gz"
    same_job job
    for rank in 0 1; do
        cp "$RANKS/rank$rank.json.gz" worker.10$rank.pt.trace.json.gz
    done
    same_job worker.*
    tar cf both.tar -C "$RANKS" .
    same_job both.tar
    for rank in 0 1; do
        exits 0 "$LAB" explain "$RANKS/rank$rank.json.gz" --no-graphs --out apart/$rank
        states out "$rank 2" "only rank"
    done
    same_job apart/0 apart/1
    same_job apart
    edited 0 "del profile['distributedInfo']
events += json.load(gzip.open('$RANKS/rank1.json.gz'))['traceEvents']" >merged.json
    same_job merged.json
    edited 0 "other = json.load(gzip.open('$RANKS/rank1.json.gz'))['traceEvents']
for rank, own in enumerate([events, other]):
    for event in own: event.setdefault('args', {})['rank'] = rank
events += other
events.sort(key=lambda event: event.get('ts', 0))" >interleaved.json
    same_job interleaved.json
}

test_a_number_that_both_paths_hold_is_no_rank() {
    mkdir lora_rank16
    for rank in 0 1; do
        edited $rank "del profile['distributedInfo']" >lora_rank16/trace_$rank.json
    done
    same_job lora_rank16
}

test_two_jobs_are_compared_rank_by_rank() {
    exits 0 "$LAB" explain "$RANKS" --no-graphs --out a
    edited 0 "profile['distributedInfo'].update(rank=2, world_size=3)" >other.json
    exits 0 "$LAB" explain other.json "$RANKS/rank1.json.gz" --no-graphs --out b
    equal "$(explanation b '.ranks[] | .rank, .world_size')" "1 3 2 3"
    states out "2 3" ranks
    exits 0 "$LAB" compare a b --format json
    equal "$(printed '[.changes[].group] | unique[]')" "Rank 1"
    exits 1 "$LAB" compare a b --threshold 5%
    equal "$(sentences out | grep -o 'Rank . has no work')" "Rank 0 has no work"
    states out "0 1 1 2" ranks
    exits 1 "$LAB" compare a "$RANKS/rank1.json.gz" --threshold 5% --format json
    equal "$(printed '.passed, any(.changes[]; .verdict == "REGRESSED")')" "false false"
    has out "beside A"
}

test_what_is_wrong_with_the_files_is_said() {
    edited 0 "" >rank0.json
    edited 1 "
for event in events: event['ts'] = event.get('ts', 0) + 7200e6" >later.json
    exits 0 "$LAB" explain rank0.json later.json --no-graphs
    states out "0 1 7200 s" clocks
    exits 0 "$LAB" explain rank0.json later.json "$RANKS/rank1.json.gz" --no-graphs
    states out 1 "more than once"
    head -c 20000 later.json >cut.json
    exits 0 "$LAB" explain rank0.json cut.json --no-graphs
    has err cut.json "cut off"
    states out "1 2" files
    exits 2 "$LAB" explain rank0.json none.json
    has err none.json "No such file"
    for rank in 0 1; do
        edited $rank "
for event in events: event['name'] = event['name'].replace('step', 'ProfilerStep#$rank')" >step$rank.json
    done
    exits 0 "$LAB" explain step0.json step1.json --no-graphs
    states out 1 "left out"
    mkdir many
    for rank in {0..256}; do ln -s ../cut.json many/"$rank".json; done
    exits 2 "$LAB" explain many/*
    states err 256 ranks
}

# as_rank RANK OUT [FLAG ...]: it leaves records with a collective in them, once both ranks have begun.
as_rank() {
    # shellcheck disable=SC2016 # for the inner shell
    RANK=$1 WORLD_SIZE=2 "$LAB" trace --no-graphs --out "$2" "${@:3}" -- sh -c 'touch "begun$RANK"
        until [ -e begun0 ] && [ -e begun1 ]; do sleep 0.05; done
        LC_ALL=C sed s/count_down/ncclKernel/ "$0" >"$STREAMLAB_RECORDS/a.records"' \
        "$ROOT/tests/fixtures/traces/loop.records" 2>>err
}

test_ranks_that_are_traced_one_by_one_share_a_folder() {
    as_rank 0 r &
    as_rank 1 r
    wait $!
    equal "$(grep -c "2 ranks, and" err) $(cut -d, -f1 r/ranks.csv | xargs)" "1 rank 0 1"
    [[ ! -e r/ranks ]]
    RANK=0 WORLD_SIZE=2 exits 2 "$LAB" trace --out r -- true
    has err "not empty"
}

test_a_rank_with_a_folder_to_itself_gets_its_own_results() {
    as_rank 0 zero &
    as_rank 1 one
    wait $!
    equal "$(fixes one)" "$(fixes zero)"
    [[ -s one/path.csv && ! -e one/ranks ]]
}

test_a_slip_in_a_question_or_a_range_does_not_cost_a_job_its_report() {
    as_rank 0 r --what-if 'kernel:absent=0' --range absent &
    as_rank 1 r --what-if 'kernel:absent=0' --range absent
    wait $!
    has err "'kernel:absent=0'" nothing
    has err range "'absent'"
    equal "$(explanation r '.gpus[0].window')" steady
    equal "$(cells r/ranks.csv rank | xargs)" "0 1"
}

# As those that mp.spawn starts under srun do.
test_processes_that_run_at_once_under_one_rank_are_each_a_rank() {
    python3 - "$ROOT/tests/fixtures/traces/loop.records" <<'END'
import struct, sys
RANK = 35  # the kind of record
records = open(sys.argv[1], "rb").read().replace(b"count_down", b"ncclKernel")
for process in range(4):
    rank = struct.pack("<qqqIIIIIHHHBBB3x", 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, RANK, 0, 0)
    open(f"{process}.records", "wb").write(rank + records)
END
    exits 0 "$LAB" explain . --out r --no-graphs
    equal "$(cells r/ranks.csv rank | xargs)" "0 1 2 3"
    lacks out "more than once"
}
