import os

import torch

if "RANK" in os.environ:
    torch.distributed.init_process_group("gloo")
    total = torch.ones(1)
    torch.distributed.all_reduce(total)
    torch.distributed.destroy_process_group()
    print(os.environ["RANK"], total.item())
print(torch.ones(2).sum().item())
