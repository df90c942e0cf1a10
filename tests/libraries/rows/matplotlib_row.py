from scenario import NAME, begin, end, midway, seed, show

begin()
import hashlib
import matplotlib
if NAME == "defaults":
    matplotlib.use("Agg")
midway(matplotlib, "rc_context")
from matplotlib import pyplot

seed()
pyplot.plot([1, 4, 2])
pyplot.title("a line")
pyplot.gcf().canvas.draw()
show(hashlib.sha256(pyplot.gcf().canvas.buffer_rgba()).hexdigest(), matplotlib.get_backend(), pyplot.style.available)
end()
