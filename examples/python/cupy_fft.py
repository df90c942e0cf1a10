"""A matrix product and its Fourier transform in CuPy."""

import cupy

grid = cupy.linspace(0, 1, 1024 * 1024).reshape(1024, -1)
print(f"{float(cupy.abs(cupy.fft.fft2(grid @ grid.T)).max()):.6g}")
