"""One line with an unseeded draw from each source, or with --seed the same seeded."""

import random
import sys
import tempfile
import uuid

import cupy
import numpy
import torch

words = []
if "--seed" in sys.argv:
    for seed in random.seed, numpy.random.seed, torch.manual_seed, cupy.random.seed:
        seed(1)
else:
    words += uuid.uuid4(), tempfile.mktemp()
words += (torch.rand(1, dtype=torch.float64, device=device).item() for device in ("cpu", "cuda"))
words += random.random(), numpy.random.rand(), cupy.random.rand()
sys.stdout.write(" ".join(map(str, words)) + "\n")  # at once, since runs side by side share the stream
