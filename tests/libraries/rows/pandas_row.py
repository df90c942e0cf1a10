from scenario import begin, end, midway, own, seed, show

begin()
import io
import numpy
midway(numpy, "asarray")
import pandas
from dateutil import parser

seed(numpy.random.seed)
frame = pandas.DataFrame({"key": list("abab"), "value": numpy.random.rand(4)})
show(pandas.read_parquet(io.BytesIO(frame.to_parquet())).groupby("key").sum())
show(frame.sample(2), parser.parse("1/2/30"))
own(frame.value[0])
end()
