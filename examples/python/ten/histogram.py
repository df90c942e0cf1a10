"""Counts normal draws, and prints JSON."""

import json

import torch

torch.manual_seed(0)
print(json.dumps(torch.histc(torch.randn(10000, device="cuda"), bins=8, min=-4, max=4).tolist()))
