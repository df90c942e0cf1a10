"""One line with an unseeded draw from each source, or with --seed the same seeded."""

import random
import sys
import tempfile
import uuid

import cupy
import numpy
import torch

if "--seed" in sys.argv:
    for seed in random.seed, numpy.random.seed, torch.manual_seed, cupy.random.seed:
        seed(1)
else:
    print(uuid.uuid4(), tempfile.mktemp(), end=" ")
on_host, on_card = (torch.rand(1, dtype=torch.float64, device=device).item() for device in ("cpu", "cuda"))
print(random.random(), numpy.random.rand(), on_host, on_card, cupy.random.rand())
