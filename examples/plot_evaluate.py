"""Put a method of your own beside the built-in ones, with a quarter of the people as strangers."""

import matplotlib.pyplot as plt
from drawn_faces import drawn_faces
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import mien

methods = {
    "ensemble": "ensemble",
    "eigenfaces": "eigenfaces",
    "mine": make_pipeline(PCA(30, random_state=0), RidgeClassifier()),
}
results = mien.evaluate(drawn_faces(32, 10, side=32), methods, train=2, splits=2, strangers=0.25)

figure, (roc, open_set) = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
for result in results:
    print(result.method, [split.accuracy for split in result.splits], result.true_accepts)
    roc.semilogx(result.roc.false_accepts, result.roc.rates, label=result.method)
    open_set.semilogx(result.open_set.false_accepts, result.open_set.rates)
roc.set(xlabel="False accepts", ylabel="True accepts")
open_set.set(xlabel="Strangers named", ylabel="Enrolled, named rightly")
roc.legend()
plt.show()
