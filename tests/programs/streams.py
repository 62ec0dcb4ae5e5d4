"""PyTorch on several streams, as people write it: `streams.py small|item|overlap|profiled|keeps|drops`."""

import sys
from collections.abc import Callable

import torch

ROUNDS: int = 50


def small(matrix: torch.Tensor) -> None:
    """A product that is over before Python has issued the next."""
    torch.mm(matrix, matrix)


def item(matrix: torch.Tensor) -> None:
    """The same, with its sum read back inside the loop."""
    torch.mm(matrix, matrix).sum().item()


def overlap(matrix: torch.Tensor) -> None:
    """A scan down a few long columns, which keeps one block busy for a long time."""
    torch.cumsum(matrix, dim=0)


def main(name: str) -> None:
    steps: dict[str, Callable[[torch.Tensor], None]] = {
        "small": small,
        "item": item,
        "overlap": overlap,
    }
    shape = (20000, 32) if name == "overlap" else (64, 64)
    streams = [torch.cuda.Stream() for _ in range(4)]
    matrices = [torch.rand(shape, device="cuda") for _ in streams]
    torch.cuda.synchronize()
    for _ in range(ROUNDS):
        for stream, matrix in zip(streams, matrices):
            with torch.cuda.stream(stream):
                steps[name](matrix)
    torch.cuda.synchronize()


def profiled() -> None:
    """The program's own profiler asks for CUPTI part way."""
    main("item")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        main("item")
    main("item")


def download(keeps: bool) -> None:
    """Downloads 8 MiB in each pass, and keeps all of those or only the latest."""
    field = torch.zeros(2 << 20, device="cuda")
    frames = []
    for _ in range(2 * ROUNDS):
        field += 1
        frames.append(field.cpu())
        if not keeps:
            del frames[:-1]


if __name__ == "__main__":
    if sys.argv[1] in ("keeps", "drops"):
        download(sys.argv[1] == "keeps")
    elif sys.argv[1] == "profiled":
        profiled()
    else:
        main(sys.argv[1])
