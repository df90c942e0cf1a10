"""The least that a PyTorch script can do on a card."""

import torch

print(torch.ones(16, device="cuda").sum().item())
