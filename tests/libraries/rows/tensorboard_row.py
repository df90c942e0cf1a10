from scenario import begin, end, midway, own, seed, show

begin()
import os
import torch
midway(torch, "no_grad")
import tensorboard
from torch.utils.tensorboard import SummaryWriter
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

seed()
with SummaryWriter(f"runs/{os.getpid()}") as writer:
    writer.add_scalar("loss", 0.5, 1)
show(tensorboard.__version__, EventAccumulator(writer.log_dir).Reload().Scalars("loss")[0].value)
own(os.listdir(writer.log_dir))
end()
