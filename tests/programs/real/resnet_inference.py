"""resnet_inference.py FILE: runs the model with onnxruntime, wholly on the GPU, and notes its scores."""

import os
import statistics
import sys
import timeit

import numpy
import onnxruntime

images = {"images": numpy.random.default_rng(2).standard_normal((8, 3, 224, 224), dtype=numpy.float32)}
options = onnxruntime.SessionOptions()
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
# A timed search may choose another algorithm in each run.
provider = ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": 0})
session = onnxruntime.InferenceSession(sys.argv[1], options, [provider], enable_fallback=False)
assert session.get_providers()[0] == provider[0]
[scores] = session.run(None, images)
times = timeit.repeat(lambda: session.run(None, images), number=50, repeat=3)
[expected] = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"]).run(None, images)
assert abs(scores - expected).max() < 1e-4 * abs(expected).max()

with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w") as notes:
    print(f"seconds = {statistics.median(times)}", file=notes)
    for index, value in enumerate(scores.flat[::8] / abs(scores).max()):
        print(f"score {index} = {value:.9g}", file=notes)
