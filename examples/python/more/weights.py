"""Usage: weights.py DIRECTORY. Saves an untrained model of 15 GB there, or times loading it onto the card."""

import os
import sys
import time

import torch
from transformers import AutoModelForCausalLM, LlamaConfig

if not os.path.exists(sys.argv[1]):
    with torch.device("cuda"):
        config = LlamaConfig(num_hidden_layers=36)
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(sys.argv[1])
    sys.exit()

torch.cuda.synchronize()
began = time.perf_counter()
model = AutoModelForCausalLM.from_pretrained(sys.argv[1])
loaded = time.perf_counter()
model.to("cuda")
torch.cuda.synchronize()
print(f"\nfrom_pretrained: {1e3 * (loaded - began):.1f} ms", file=sys.stderr)
print(f'.to("cuda") of 15 GB: {1e3 * (time.perf_counter() - loaded):.1f} ms', file=sys.stderr)
