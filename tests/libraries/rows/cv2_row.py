from scenario import begin, end, midway, own, seed, show

begin()
import numpy
midway(numpy, "array")
import cv2

seed(numpy.random.seed)
picture = cv2.GaussianBlur(numpy.random.rand(400, 400), (5, 5), 1)
show(cv2.resize(picture, (3, 2)), cv2.getNumThreads())
own(picture[0, 0])
end()
