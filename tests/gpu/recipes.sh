# shellcheck shell=bash
# Each recipe gets its finding, keeps its results, and wins what was predicted.

# recipes_hold LANGUAGE
recipes_hold() {
    local names
    mapfile -t names < <(basename -s ".$1.diff" "$ROOT"/recipes/*."$1".diff)
    exits 0 python3 "$ROOT/tests/recipes.py" run "$ROOT/build/streamlab" recipes "${names[@]}"
    has out "${#names[@]} of ${#names[@]} recipes hold"
}

test_the_recipes_in_cuda_hold() {
    need_gpu
    recipes_hold cu
}

test_the_recipes_in_python_hold() {
    need_gpu
    python3 -c 'import importlib.util as u, sys; exit(not all(map(u.find_spec, sys.argv[1:])))' \
        torch transformers accelerate torchmetrics cupy jax equinox numba ||
        skip "it needs PyTorch, transformers, accelerate, torchmetrics, CuPy, JAX, Equinox and Numba"
    recipes_hold py
}
