"""Usage: pretrained.py DIRECTORY. Loads a small model from there, and saves one first if there is none."""

import os
import sys

import torch
from transformers import AutoModelForCausalLM, GPT2Config

if not os.path.exists(sys.argv[1]):
    AutoModelForCausalLM.from_config(GPT2Config(n_embd=128, n_head=2, n_layer=2)).save_pretrained(sys.argv[1])
model = AutoModelForCausalLM.from_pretrained(sys.argv[1]).to("cuda")
print(model(torch.arange(4, device="cuda").unsqueeze(0)).logits.shape)
