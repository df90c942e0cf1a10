"""Classifies eight random images with an untrained ResNet-18."""

import torch
from torchvision.models import resnet18

torch.manual_seed(0)
network = resnet18().eval().to("cuda")
with torch.inference_mode():
    print(network(torch.rand(8, 3, 224, 224, device="cuda")).argmax(dim=1).tolist())
