from scenario import begin, end, midway, seed, show

begin()
import os
import sys
import numpy

# The row only says that it is left to the run, for which a stand-in will do.
sys.path.append(os.path.dirname(__file__) + "/stand-ins")
midway(numpy, "asarray")
import tensorflow

seed()
show(tensorflow.PROCESS == os.getpid())
end()
