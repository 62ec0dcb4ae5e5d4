"""A loop that reads a value back at every step: `read_back.py cupy|jax`."""

import sys

STEPS: int = 300


def with_cupy() -> None:
    import cupy

    values = cupy.ones(1 << 22)
    for _ in range(STEPS):
        values *= 1.0001
        float(values[0])


def with_jax() -> None:
    import jax

    step = jax.jit(lambda values: (values * 1.0001, values[0]))
    values = jax.numpy.ones(1 << 22)
    for _ in range(STEPS):
        values, first = step(values)
        float(first)


if __name__ == "__main__":
    {"cupy": with_cupy, "jax": with_jax}[sys.argv[1]]()
