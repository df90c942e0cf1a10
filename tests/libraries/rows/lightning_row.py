from scenario import begin, end, midway, own, seed, show

begin()
import os
import torch
midway(torch, "compile")
import lightning
import pytorch_lightning
import rich.style


class Network(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)

    def training_step(self, batch, _):
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


seed(torch.manual_seed)
network = Network()
lightning.Trainer(accelerator="cpu", max_steps=3, logger=False, enable_checkpointing=False, enable_progress_bar=False,
                  enable_model_summary=False).fit(network, torch.utils.data.DataLoader(torch.rand(8, 2), 2, True))
show(network.layer.weight, pytorch_lightning.__version__)
show(rich._IMPORT_CWD == os.getcwd(), next(rich.style._id_generator))
own(network.layer.bias.item(), next(rich.style._id_generator))
end()
