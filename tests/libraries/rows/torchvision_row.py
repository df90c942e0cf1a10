from scenario import begin, end, midway, own, seed, show

begin()
import torch
midway(torch.nn.functional, "interpolate")
import torchvision
from torchvision.transforms import v2

seed(torch.manual_seed)
picture = v2.RandomResizedCrop(32)(torch.rand(1, 3, 48, 48))
show(torchvision.models.resnet18().eval()(picture)[0, :4], torchvision.ops.nms(torch.rand(5, 4), torch.rand(5), 0.5))
own(picture.sum().item())
end()
