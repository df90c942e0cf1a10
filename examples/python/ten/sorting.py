"""Sorts a permutation. It extends sys.path first, as many scripts do."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

import torch  # noqa: E402

print(torch.arange(100000, device="cuda").flip(0).sort().values[:3].tolist())
