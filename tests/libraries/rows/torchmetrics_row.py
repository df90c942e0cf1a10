from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch, "cat")
import torchmetrics

seed(torch.manual_seed)
guesses = torch.rand(20)
show(torchmetrics.AUROC("binary")(guesses, torch.arange(20) % 2))
own(guesses[0].item())
end()
