from scenario import begin, end, midway, own, seed, show

begin()
import os
import numpy
midway(numpy, "asarray")
import cupy
import cupyx.scipy.fft

seed()
show(cupy.result_type(cupy.float32, cupy.int64), cupyx.scipy.fft.next_fast_len(97))
if os.path.exists("/dev/nvidiactl"):
    seed(cupy.random.seed)
    show(float(cupy.random.rand(8).sum()))
    own(float(cupy.random.rand()))
end()
