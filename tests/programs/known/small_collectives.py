"""Three ranks on one GPU, with a group of two and a send. Start it with torchrun --nproc-per-node 3.
Fault: eight small tensors are each reduced by themselves. Fix: reduce them as one."""
import os

import torch
import torch.distributed as dist

from common import host_work_ms, timed, wants_fix

WARM_UP, STEPS = 3, 6


def main() -> None:
    rank = int(os.environ["RANK"])
    # NCCL refuses two ranks on one GPU unless it takes them for two machines.
    os.environ |= {"NCCL_HOSTID": f"host{rank}", "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}
    dist.init_process_group("nccl", device_id=torch.device("cuda:0"))
    pair = dist.new_group([0, 2])
    parts = [torch.ones(1024, device="cuda") for _ in range(8)]
    matrix, message = torch.randn(2048, 2048, device="cuda"), torch.zeros(4096, device="cuda")

    def run(steps: int) -> None:
        for _ in range(steps):
            host_work_ms(30 if rank == 1 else 2)
            torch.mm(matrix, matrix)
            for part in [torch.cat(parts)] if wants_fix() else parts:
                dist.all_reduce(part)  # fault
            if rank != 1:
                dist.broadcast(message, 0, group=pair)
            if rank == 0:
                dist.send(message, 1)
            if rank == 1:
                dist.recv(message, 0)
            message.sum().item()

    run(WARM_UP)
    with timed():
        run(STEPS)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
