"""One small job in the framework that the argument names."""

import sys


def torch_job():
    import torch

    torch.cuda.set_device(0)
    data = torch.arange(64.0).reshape(16, 4)
    loader = torch.utils.data.DataLoader(
        data, batch_size=4, num_workers=2, pin_memory=True, multiprocessing_context="fork"
    )
    return [(batch.cuda() @ batch.cuda().T).sum().item() for batch in loader]


def nccl_job():
    import torch
    from torch.cuda import nccl

    total = torch.ones(4, device="cuda")
    if sys.argv[2:] == ["reduce"]:
        nccl.all_reduce([total])
    return total.sum().item()


def cupy_job():
    import cupy

    cupy.cuda.runtime.setDevice(0)
    return cupy.fft.fft(cupy.arange(8.0)).real.sum().item()


def worker(size):
    import cupy

    return cupy.arange(size).sum().item()


def workers_job():
    import multiprocessing

    results = []
    for way in "fork", "forkserver":
        with multiprocessing.get_context(way).Pool(2) as pool:
            results.append(pool.map(worker, [3, 4]))
    return results


def jax_job():
    import jax

    return jax.devices()[0].platform, float(jax.numpy.arange(8.0).sum())


def numba_job():
    from numba import cuda

    cuda.select_device(0)
    return cuda.to_device([1, 2, 3]).copy_to_host().tolist()


if __name__ == "__main__":
    print(globals()[sys.argv[1] + "_job"]())
