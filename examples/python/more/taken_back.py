"""Writes a file before it imports PyTorch, so no standby may keep it."""

import sys

with open(sys.argv[1], "a") as log:
    print("begun", file=log)

import torch  # noqa: E402

print(torch.ones(1, device="cuda").item())
