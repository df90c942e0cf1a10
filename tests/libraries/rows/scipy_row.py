from scenario import begin, end, midway, own, seed, show

begin()
import numpy
import scipy  # noqa: F401
midway(numpy, "asarray")
from scipy import linalg, optimize, signal, stats

seed(numpy.random.seed)
sample = stats.norm.rvs(size=(50, 50))
show(linalg.det(sample), optimize.minimize_scalar(lambda x: (x - 2) ** 2).x, signal.butter(2, 0.1)[0])
own(sample[0, 0], stats.Normal().sample())
end()
