"""Estimates pi. It imports PyTorch inside a function, after it has read its options."""

import argparse


def estimate(count: int) -> float:
    import torch

    torch.manual_seed(0)
    return 4 * (torch.rand(count, 2, device="cuda").square().sum(1) < 1).float().mean().item()


options = argparse.ArgumentParser()
options.add_argument("--count", type=int, default=100000)
print(estimate(options.parse_args().count))
