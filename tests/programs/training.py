"""A small training loop with the usual faults: `training.py [fixed] [--profile FILE [--stacks]]`.

Its loader has no workers, its batches are pageable, and it reads the loss at every step. The fixed
form pins its batches and reads the loss once.
"""

import argparse
import time
from collections.abc import Callable

import torch
from torch.profiler import ProfilerActivity, profile, schedule
from torch.utils.data import DataLoader, Dataset

STEPS: int = 6
ROWS: int = 2048
WIDTH: int = 4096


class Batches(Dataset[torch.Tensor]):
    """Each takes 2 ms to decode."""

    def __init__(self, pinned: bool) -> None:
        self.batch = torch.rand(ROWS, WIDTH, pin_memory=pinned)

    def __len__(self) -> int:
        return STEPS + 1

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(0.002)
        return self.batch


def load_batch(batch: torch.Tensor, fixed: bool) -> torch.Tensor:
    return batch.to("cuda", non_blocking=fixed)


def train(loader: DataLoader[torch.Tensor], weights: torch.Tensor, fixed: bool, step_done: Callable[[], None]) -> None:
    side = torch.cuda.Stream()
    for batch in loader:
        hidden = load_batch(batch, fixed) @ weights
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            loss = hidden.square().mean()
        torch.cuda.current_stream().wait_stream(side)
        weights -= 1e-9 * loss
        if not fixed:
            loss.item()
        step_done()
    torch.cuda.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixed", nargs="?")
    parser.add_argument("--profile", metavar="FILE")
    parser.add_argument("--stacks", action="store_true", help="and the events of waits")
    arguments = parser.parse_args()
    fixed = arguments.fixed is not None
    loader = DataLoader(Batches(fixed), batch_size=None)
    weights = torch.rand(WIDTH, 1024, device="cuda")
    train(loader, weights, fixed, lambda: None)
    start = time.perf_counter()
    train(loader, weights, fixed, lambda: None)
    print(f"{(time.perf_counter() - start) * 1000 / (STEPS + 1):.3f} ms a step")
    if arguments.profile:
        with profile(
            activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA],
            schedule=schedule(wait=0, warmup=1, active=STEPS, repeat=1),
            on_trace_ready=lambda done: done.export_chrome_trace(arguments.profile),
            with_stack=arguments.stacks,
            experimental_config=torch.profiler._ExperimentalConfig(enable_cuda_sync_events=arguments.stacks),
        ) as profiler:
            train(loader, weights, fixed, profiler.step)


if __name__ == "__main__":
    main()
