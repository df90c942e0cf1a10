"""Defines an operator that torch._dynamo has too, or with an argument imports that."""

import sys

import torch

if sys.argv[1:]:
    torch.optim.SGD([torch.ones(1, requires_grad=True)])
else:
    torch.library.define("streams::join", "(Tensor x) -> Tensor")
    torch.library.impl("streams::join", "cpu", lambda x: x + 1)
    print(torch.ops.streams.join(torch.ones(1)))
