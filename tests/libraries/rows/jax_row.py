from scenario import begin, end, midway, own, seed, show

begin()
import numpy
seed(numpy.random.seed)
midway(numpy, "asarray")
import jax
from jax._src import pretty_printer

seed()
show(jax.jit(jax.grad(lambda x: jax.numpy.sin(x).sum()))(jax.random.normal(jax.random.key(1), 3)))
show(numpy.random.rand(), pretty_printer.CAN_USE_COLOR)
own(numpy.random.rand())
end()
