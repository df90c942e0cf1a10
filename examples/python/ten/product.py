"""Multiplies two matrices. It prints before it imports."""

print("multiplying")

import torch  # noqa: E402

ones = torch.ones(512, 512, device="cuda")
print((ones @ ones).trace().item())
