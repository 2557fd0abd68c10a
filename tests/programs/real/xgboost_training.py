"""Trains XGBoost on the GPU, and notes its predictions."""

import ctypes
import json
import os
import statistics
import time

import numpy
import xgboost

features = numpy.random.default_rng(1).standard_normal((200_000, 32), dtype=numpy.float32)
targets = features[:, 0] * features[:, 1] + abs(features[:, 2])
data = xgboost.DMatrix(features, targets)
on_gpu = {"tree_method": "gpu_hist"} if xgboost.__version__ < "2" else {"device": "cuda"}
times = []
# The first training compiles and loads the kernels.
for rounds in (1, 50, 50, 50):
    began = time.perf_counter()
    model = xgboost.train({**on_gpu, "max_depth": 8, "seed": 1}, data, rounds)
    times.append(time.perf_counter() - began)
# Without a GPU it only warns, and trains on the CPU.
settings = json.loads(model.save_config())["learner"]["generic_param"]
assert settings.get("device") == "cuda:0" or settings.get("gpu_id") == "0"
predictions = model.predict(data)
assert numpy.corrcoef(predictions, targets)[0, 1] > 0.9
# A model that outlives Python frees its memory as xgboost.dll detaches, which is after our DLLs.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))
ctypes.pythonapi.Py_IncRef(ctypes.py_object(data))

with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w") as notes:
    print(f"seconds = {statistics.median(times[1:])}", file=notes)
    for index, value in enumerate(predictions[::200]):
        print(f"prediction {index} = {value:.9g}", file=notes)
