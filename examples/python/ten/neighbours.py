"""Finds nearest neighbours among NumPy's points."""

import numpy
import torch

points = torch.from_numpy(numpy.random.default_rng(0).random((500, 3), dtype=numpy.float32)).cuda()
print((points[:4, None] - points).square().sum(2).topk(2, largest=False).indices.tolist())
