# shellcheck shell=bash
# Real NCCL ranks, which share one GPU.
LAB=$ROOT/build/streamlab
KNOWN=$ROOT/tests/programs/known
TORCHRUN=(python3 -B -m torch.distributed.run --master-addr 127.0.0.1)

# on_ranks COUNT COMMAND...: as torchrun would start them, without the seconds that its import takes.
on_ranks() {
    local rank pid pids=() port=$((20000 + RANDOM % 10000))
    for ((rank = 0; rank < $1; rank++)); do
        RANK=$rank WORLD_SIZE=$1 MASTER_ADDR=127.0.0.1 MASTER_PORT=$port OMP_NUM_THREADS=1 "${@:2}" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || return
    done
}

# Rank 1 loads for 40 ms a step more than rank 0.
names_the_late_rank() {
    has "$1" "Rank 1 holds the others up"
    equal "$(awk -F, 'NR == 2 { print $9, ($2 $8 ~ /load_batch/) }' r/path.csv)" "1 1"
    local passes
    passes=$(column r pass_count)
    holds "($(awk -F, 'NR == 2 { print $12 }' r/path.csv) / ${passes%% *} / 40000 - 1) ^ 2 < 0.1 ^ 2"
}

test_a_job_is_traced_around_its_launcher() {
    need_torch
    exits 0 "$LAB" trace --no-graphs --out r -- "${TORCHRUN[@]}" --nproc-per-node 2 "$KNOWN/two_ranks.py"
    has err "two_ranks.py: 2 ranks"
    names_the_late_rank err
}

test_a_job_is_traced_within_each_rank() {
    need_torch
    exits 0 on_ranks 2 "$LAB" trace --no-graphs --out r -- python3 -B "$KNOWN/two_ranks.py"
    names_the_late_rank err
}

test_a_job_is_explained_from_its_profiles() {
    need_torch
    mkdir profiles
    TORCH_TRACE=profiles exits 0 on_ranks 2 python3 -B "$KNOWN/two_ranks.py"
    exits 0 "$LAB" explain profiles --no-graphs --out r
    names_the_late_rank out
}

test_small_collectives_are_bucketed() {
    need_torch
    exits 0 on_ranks 3 "$LAB" trace --no-graphs --out r -- python3 -B "$KNOWN/small_collectives.py"
    equal "$(fixes r | cut -d' ' -f1)" bucket
    has err "dist.all_reduce(part)"
}
