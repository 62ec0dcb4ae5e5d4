"""What the Python recipes share. Each gives measure() a function that does so many passes, and
returns numbers that stand for their results."""

import ctypes
import gc
import os
import sys
import time
from collections.abc import Callable, Iterable

RUNS = 3
others: list[int] = []  # pipes to the other ranks


def host_work(ms: float) -> None:
    """Keeps the host busy outside the interpreter, as NumPy or a file would."""
    end = time.perf_counter() + ms / 1000
    while time.perf_counter() < end:
        os.urandom(16384)


def two_ranks() -> int:
    """Forks a second rank on the same GPU, and gives this process's number."""
    turn, release = os.pipe()
    port = 20000 + os.getpid() % 10000
    rank = int(os.fork() == 0)
    if rank == 1:
        os.dup2(turn, sys.stdin.fileno())
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    else:
        others.append(release)
    os.environ.update(RANK=str(rank), WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port))
    # NCCL refuses two ranks on one GPU unless it takes them for two machines.
    os.environ.update(NCCL_HOSTID=f"host{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
    return rank


def measure(run: Callable[[int], Iterable[float]], passes: int, *, collects: bool = False) -> None:
    """A tracer explains the first of the runs. The quickest counts, as other work only ever slows one."""
    run(passes)
    if not collects:
        gc.freeze()
    print("ready", flush=True)  # tests/recipes.py prepares many programs at once, and lets one at a time go on
    sys.stdin.read(1)
    for pipe in others:
        os.write(pipe, b"\n")
    run(passes)
    driver = ctypes.CDLL("libcuda.so.1")
    times = []
    for number in range(RUNS):
        if number == 0:
            driver.cuProfilerStart()
        start = time.perf_counter()
        results = list(run(passes))
        times.append(time.perf_counter() - start)
        if number == 0:
            driver.cuProfilerStop()
    print(f"took {1e6 * min(times):.0f}", *(float(result) for result in results), flush=True)
    for _ in others:
        os.wait()
