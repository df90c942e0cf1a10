"""Normalises scores in half precision, and logs the result."""

import logging

import torch

logging.basicConfig(level=logging.INFO, format="%(message)s", filename="/dev/stdout")
logging.info(torch.arange(4, device="cuda", dtype=torch.float16).softmax(0).tolist())
