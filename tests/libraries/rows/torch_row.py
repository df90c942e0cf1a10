from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch, "manual_seed")
import torch._dynamo
import torch.distributed._composable

seed(torch.manual_seed)
network = torch.nn.Linear(4, 2)
own(network.bias[0].item())
adam = torch.optim.Adam(network.parameters())
network(torch.rand(8, 4)).sum().backward()
adam.step()
show(network.weight, torch.compile(lambda x: x.sin() + 1, backend="aot_eager")(torch.rand(3)))
show(torch._dynamo.config.debug_dir_root, torch.get_num_threads())
show([value for name, value in torch._inductor.config.get_config_copy().items() if name.endswith("cutlass_dir")])
end()
