"""Generates twenty tokens with an untrained GPT-2 of two layers."""

import torch
from transformers import GPT2Config, GPT2LMHeadModel

torch.manual_seed(0)
network = GPT2LMHeadModel(GPT2Config(n_embd=128, n_head=2, n_layer=2)).eval().to("cuda")
prompt = torch.arange(5, 9, device="cuda").unsqueeze(0)
print(network.generate(prompt, max_new_tokens=20, pad_token_id=0)[0].tolist())
