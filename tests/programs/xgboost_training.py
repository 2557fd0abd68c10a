"""Trains XGBoost on the GPU, and notes its predictions."""

import json
import os

import numpy
import xgboost

features = numpy.random.default_rng(1).standard_normal((200_000, 32), dtype=numpy.float32)
targets = features[:, 0] * features[:, 1] + abs(features[:, 2])
data = xgboost.DMatrix(features, targets)
model = xgboost.train({"device": "cuda", "max_depth": 8, "seed": 1}, data, 50)
# Without a GPU it only warns, and trains on the CPU.
assert json.loads(model.save_config())["learner"]["generic_param"]["device"] == "cuda:0"
predictions = model.predict(data)
assert numpy.corrcoef(predictions, targets)[0, 1] > 0.9

with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w") as notes:
    for index, value in enumerate(predictions[::200]):
        print(f"prediction {index} = {value:.9g}", file=notes)
