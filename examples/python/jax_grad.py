"""Compiles and runs one gradient in JAX."""

import jax
from jax import numpy

gradient = jax.jit(jax.grad(lambda matrix: numpy.sin(matrix @ matrix).mean()))
print(gradient(numpy.identity(256)).trace())
