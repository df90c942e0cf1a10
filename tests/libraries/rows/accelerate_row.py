from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch, "load")
import accelerate
from accelerate.commands.menu import helpers

seed(accelerate.utils.set_seed)
network = accelerate.Accelerator(cpu=True).prepare(torch.nn.Linear(3, 1))
show(network(torch.rand(2, 3)), helpers.TERMINAL_WIDTH)
own(network.bias.item())
end()
