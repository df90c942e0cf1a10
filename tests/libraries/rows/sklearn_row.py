from scenario import begin, end, midway, own, seed, show

begin()
import warnings
import numpy
import sklearn.utils
midway(sklearn.utils, "check_random_state")
from sklearn import ensemble, model_selection

seed(numpy.random.seed)
points = numpy.random.rand(60, 3)
train, test = model_selection.train_test_split(points)
for kind in ensemble.RandomForestRegressor, ensemble.HistGradientBoostingRegressor:
    with warnings.catch_warnings():  # its threads race to restore the filters
        found = kind(max_features=0.5, min_samples_leaf=2).fit(train, train.sum(axis=1)).predict(test)[0]
    show(found)
    own(found)
end()
