"""Attends over a random sequence."""

import torch
import torch.nn.functional as functional

torch.manual_seed(0)
query, key, value = torch.randn(3, 2, 4, 32, 16, device="cuda")
print(functional.scaled_dot_product_attention(query, key, value, is_causal=True).sum().item())
