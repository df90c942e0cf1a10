"""Fits a line with SGD, whose first use imports torch._dynamo."""

import torch
from torch import nn, optim

torch.manual_seed(0)
inputs = torch.randn(256, 1, device="cuda")
line = nn.Linear(1, 1).cuda()
descent = optim.SGD(line.parameters(), lr=0.1)
for _ in range(50):
    descent.zero_grad()
    nn.functional.mse_loss(line(inputs), 3 * inputs + 1).backward()
    descent.step()
print(round(line.weight.item(), 3))
