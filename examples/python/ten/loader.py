"""Sums a data set in batches."""

import torch
from torch.utils.data import DataLoader, TensorDataset

batches = DataLoader(TensorDataset(torch.arange(256.0)), batch_size=32)
print(sum(batch.cuda().sum().item() for batch, in batches))
