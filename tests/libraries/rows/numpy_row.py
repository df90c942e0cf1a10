from scenario import begin, end, midway, own, seed, show

begin()
import numpy
midway(numpy, "asarray")
import numpy.f2py
import numpy.random

seed(numpy.random.seed)
matrix = numpy.random.rand(300, 300)
show(numpy.linalg.norm(matrix @ matrix), numpy.fft.fft(matrix[0, :4]))
own(matrix[0, 0], numpy.random.default_rng().random())
end()
