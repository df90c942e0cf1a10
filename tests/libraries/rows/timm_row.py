from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch.nn.init, "trunc_normal_")
import timm

seed(torch.manual_seed)
network = timm.create_model("test_vit").eval()
show(network(torch.rand(1, 3, 160, 160))[0, :4], len(timm.list_models()))
own(network.head.weight[0, 0].item())
end()
