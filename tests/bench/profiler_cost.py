"""Measures what PyTorch's profiler adds to a launch-bound loop, for each operator and Python function."""

import json
import tempfile
import time

import torch
from torch.profiler import ProfilerActivity, profile

PASSES: int = 300
CUPTI_US: float = 1.5  # for each launch, as `streamlab trace` measures it


def timed(model: torch.nn.Module, tokens: torch.Tensor) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    with torch.no_grad():
        for _ in range(PASSES):
            model(tokens)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6


def profiled(model: torch.nn.Module, tokens: torch.Tensor, stacks: bool) -> tuple[float, list[str]]:
    """Gives the time, and the category of each event."""
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], with_stack=stacks) as profiler:
        took = timed(model, tokens)
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        profiler.export_chrome_trace(file.name)
        with open(file.name, encoding="utf-8") as trace:
            return took, [event.get("cat", "") for event in json.load(trace)["traceEvents"]]


def main() -> None:
    layers = [torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.LayerNorm(64), torch.nn.Softmax(-1)]
    model = torch.nn.Sequential(*layers * 4).cuda()
    tokens = torch.rand(1, 8, 64, device="cuda")
    plain = min(timed(model, tokens) for _ in range(4))
    bare, events = min(profiled(model, tokens, False) for _ in range(2))
    with_stacks, more_events = profiled(model, tokens, True)
    print(f"an operator: {(bare - plain - CUPTI_US * events.count('kernel')) / events.count('cpu_op'):.2f} us")
    print(f"a Python function: {(with_stacks - bare) / more_events.count('python_function'):.2f} us")


if __name__ == "__main__":
    main()
