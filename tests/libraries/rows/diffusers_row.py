from scenario import begin, end, midway, own, seed, show

begin()
import torch
import diffusers
midway(torch, "randn")

seed(torch.manual_seed)
show(diffusers.DDPMScheduler().add_noise(torch.ones(2), torch.randn(2), torch.tensor(5)))
own(torch.rand(1).item())
end()
