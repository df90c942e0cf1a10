"""Times copies between pageable memory and the card, and checks their data."""

import sys
import tempfile
import time

import torch
from safetensors.torch import load_file, save_file


def timed(name, work):
    torch.cuda.synchronize()
    began = time.perf_counter()
    result = work()
    torch.cuda.synchronize()
    print(f"{name}: {1e3 * (time.perf_counter() - began):.1f} ms", file=sys.stderr)
    return result


def send_often(tensor, times):
    for _ in range(times):
        tensor.cuda()


made = [torch.randn(2048 * (1 + 2 * (n % 2)), 2048, device="cuda") for n in range(75)]  # 2.5 GB
on_host = timed(".cpu() of 2.5 GB", lambda: [tensor.cpu() for tensor in made])
back = [torch.empty_like(tensor) for tensor in made]
del back  # so that PyTorch's allocator has the card's memory already
back = timed(".cuda() of 2.5 GB", lambda: [tensor.cuda() for tensor in on_host])
assert all(map(torch.equal, made, back))
batch, small = torch.rand(64, 3, 224, 224), torch.rand(128, 1024)
timed("100 batches of 37 MiB", lambda: send_often(batch, 100))
timed("2,000 copies of 512 KiB", lambda: send_often(small, 2000))

with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
    named = dict(zip(map(str, range(len(on_host))), on_host))
    save_file(named, f"{folder}/safe")
    torch.save(named, f"{folder}/torch")
    del back
    back = timed("safetensors' load_file of 2.5 GB", lambda: load_file(f"{folder}/safe", device="cuda"))
    assert all(torch.equal(back[str(n)], tensor) for n, tensor in enumerate(made))
    del back
    timed("torch.load of 2.5 GB", lambda: torch.load(f"{folder}/torch", map_location="cuda"))
