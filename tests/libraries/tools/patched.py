"""Replaces a function of transformers, which a model's module copies when it is imported later."""

import torch
import transformers.masking_utils
from transformers import AutoConfig, AutoModelForCausalLM

transformers.masking_utils.create_causal_mask = lambda *_, **__: torch.zeros(1, 1, 4, 4)
torch.manual_seed(0)
network = AutoModelForCausalLM.from_config(AutoConfig.for_model("gpt2", n_embd=8, n_head=2, n_layer=1)).eval()
print(network(torch.arange(4)[None]).logits.sum().item())
