import torch


def double(value):
    if torch.is_tensor(value):
        return value * 2
    return None
