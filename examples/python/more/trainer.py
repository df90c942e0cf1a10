"""Trains a GPT-2 of two layers for 8 steps with transformers' Trainer, after it has extended sys.path."""

import os
import sys
import tempfile

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

import torch  # noqa: E402
from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments  # noqa: E402

torch.manual_seed(0)
network = GPT2LMHeadModel(GPT2Config(vocab_size=100, n_embd=64, n_head=2, n_layer=2, bos_token_id=0, eos_token_id=0))
rows = [{"input_ids": row, "labels": row} for row in torch.randint(100, (32, 16))]
with tempfile.TemporaryDirectory() as folder:
    options = TrainingArguments(folder, max_steps=8, save_strategy="no", report_to=[], disable_tqdm=True)
    print(round(Trainer(network, options, train_dataset=rows).train().training_loss, 4))
