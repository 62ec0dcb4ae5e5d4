"""host.py LIBRARY CASE: like host.c, in Python. tests/cli/host.sh looks for the lines by their comments."""

import ctypes
import gc
import hashlib
import sys
import threading
import time

cuda = ctypes.CDLL(sys.argv[1])
PASSES = 40


def crunch_é(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        sum(range(2000))  # inner


class Layer:
    def __init__(self):
        cuda.cudaLaunchKernel(1000, 0)  # constructor


generated = {"cuda": cuda}
exec("def launcher():\n    cuda.cudaLaunchKernel(3000, 0)", generated)


def work():
    for _ in range(PASSES):
        Layer()
        generated["launcher"]()  # generated
        cuda.cudaStreamSynchronize()
        crunch_é(0.008)  # crunch
        time.sleep(0.008)  # sleep


def collect():
    heap = [[number] for number in range(200_000)]
    for _ in range(PASSES):
        Layer()
        cuda.cudaStreamSynchronize()
        gc.collect()  # collect
    return heap


def share_the_gil():
    threading.Thread(target=crunch_é, args=(60,), daemon=True).start()
    for _ in range(PASSES):
        cuda.cudaLaunchKernel(100, 0)
        cuda.cudaStreamSynchronize()
        time.sleep(0.001)  # the wait above spins, so on one core the other thread gets the GIL only here


def digest(seconds):
    data = bytes(1 << 18)
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        hashlib.sha256(data)  # this lets go of the GIL


def save_at_times(save):
    for step in range(5 * PASSES):
        cuda.cudaLaunchKernel(2000, 0)
        cuda.cudaStreamSynchronize()
        if step % 40 == 5:
            save(0.08)


if __name__ == "__main__":
    {
        "work": work,
        "collect": collect,
        "gil": share_the_gil,
        "save-without-gil": lambda: save_at_times(digest),
        "save-with-gil": lambda: save_at_times(crunch_é),
    }[sys.argv[2]]()
