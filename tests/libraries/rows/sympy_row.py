from scenario import begin, end, midway, own, seed, show

begin()
import mpmath
midway(mpmath, "mpf")
import sympy
from sympy.core import random

seed(random.seed)
x = sympy.Symbol("x")
show(sympy.integrate(sympy.sin(x) * x, x), sympy.factorint(2**40 + 1), random.random())
own(random.random(), sympy.Dummy().dummy_index)
end()
