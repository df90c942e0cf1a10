from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch.nn.init, "kaiming_uniform_")
import peft

seed(torch.manual_seed)
network = peft.get_peft_model(torch.nn.Sequential(torch.nn.Linear(4, 4)), peft.LoraConfig(target_modules=["0"], r=2))
show(network(torch.rand(1, 4)), network.get_nb_trainable_parameters())
own(network.base_model.model[0].lora_A.default.weight[0, 0].item())
end()
