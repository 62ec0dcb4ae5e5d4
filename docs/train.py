"""Trains a ResNet-18 on made-up images of CIFAR-10's size. Each flag is one change from tutorial.md."""

import argparse
import random
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

BATCH, WARM_UP, STEPS = 256, 20, 150


class Images(Dataset):
    def __init__(self) -> None:
        self.images = torch.randint(256, (4096, 3, 32, 32), dtype=torch.uint8)
        self.labels = torch.randint(10, (4096,)).tolist()

    def __len__(self) -> int:
        return BATCH * (WARM_UP + STEPS)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        index %= len(self.labels)
        choose = random.Random(index)
        top, left = choose.randrange(9), choose.randrange(9)
        image = nn.functional.pad(self.images[index], (4, 4, 4, 4))[:, top : top + 32, left : left + 32]
        image = image.flip(2) if choose.random() < 0.5 else image
        return (image / 255 - 0.5) / 0.25, self.labels[index]


def convolve(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first = convolve(inputs, outputs, 3, stride)
        self.second = convolve(outputs, outputs, 3, 1)
        self.shortcut = convolve(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu()) + self.shortcut(x)).relu()


def resnet18() -> nn.Module:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    blocks = [Block(inputs, outputs) for inputs, outputs in zip(widths, widths[1:])]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 10)]
    return nn.Sequential(convolve(3, 64, 3, 1), nn.ReLU(), *blocks, *head)


class Graphed:
    """Runs a step three times in a side stream, and from then on as a graph."""

    def __init__(self, step: Callable[..., Tensor]) -> None:
        self.step, self.calls = step, 0
        self.side, self.graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()

    def __call__(self, *inputs: Tensor) -> Tensor:
        self.calls += 1
        if self.calls <= 3:
            self.side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.side):
                result = self.step(*inputs)
            torch.cuda.synchronize()
            return result
        if self.calls == 4:
            self.inputs = [tensor.clone() for tensor in inputs]
            # The loader's thread may pin memory meanwhile, which would otherwise end the capture.
            with torch.cuda.graph(self.graph, capture_error_mode="thread_local"):
                self.result = self.step(*self.inputs)
        for captured, tensor in zip(self.inputs, inputs):
            captured.copy_(tensor)
        self.graph.replay()
        return self.result


def train(flags: argparse.Namespace) -> None:
    torch.manual_seed(0)
    layout = torch.channels_last if flags.channels_last else torch.contiguous_format
    loader = DataLoader(Images(), BATCH, num_workers=flags.workers, pin_memory=flags.pin)
    model = resnet18().to("cuda", memory_format=layout)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

    def learn(images: Tensor, labels: Tensor) -> Tensor:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            loss = nn.functional.cross_entropy(model(images.contiguous(memory_format=layout)), labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    run_step = Graphed(learn) if flags.graph else learn
    total = 0.0
    for step, (images, labels) in enumerate(loader):
        if step == WARM_UP:
            torch.cuda.synchronize()
            start = time.perf_counter()
        images = images.to("cuda", non_blocking=flags.no_waits)
        labels = labels.to("cuda", non_blocking=flags.no_waits)
        loss = run_step(images, labels)
        total += loss if flags.no_waits else loss.item()
        if step == len(loader) - 1:
            mean = float(total) / len(loader)
            print(f"{(time.perf_counter() - start) / STEPS * 1e3:.2f} ms a step, mean loss {mean:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=0, help="the DataLoader's workers")
    parser.add_argument("--pin", action="store_true", help="pin the batches")
    parser.add_argument("--no-waits", action="store_true", help="upload without waiting, and read the loss at the end")
    parser.add_argument("--channels-last", action="store_true", help="keep the tensors in NHWC")
    parser.add_argument("--graph", action="store_true", help="launch each step as a graph")
    train(parser.parse_args())
