"""Trains a small classifier for 200 steps, as one job of a sweep over --seed."""

import argparse

import numpy
import torch
from torch import nn

options = argparse.ArgumentParser()
options.add_argument("--seed", type=int, default=0)
torch.manual_seed(options.parse_args().seed)

points = torch.randn(4096, 64, device="cuda")
labels = (points[:, 0] * points[:, 1] > 0).long()
network = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 2)).to("cuda")
adam = torch.optim.Adam(network.parameters(), lr=0.01)
for _ in range(200):
    adam.zero_grad()
    error = nn.functional.cross_entropy(network(points), labels)
    error.backward()
    adam.step()
print(numpy.format_float_positional(error.item(), precision=4))
