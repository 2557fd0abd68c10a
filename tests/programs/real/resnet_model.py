"""resnet_model.py FILE: writes ResNet-50 with seeded weights, and with its batch norms folded in."""

import sys

import numpy
import onnx
from onnx import TensorProto, helper, numpy_helper

random = numpy.random.default_rng(1)
nodes, weights = [], []


def node(kind, *inputs, **attributes):
    nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
    return nodes[-1].output[0]


def weight(*shape, gain=2.0):
    values = random.standard_normal(shape) * (gain / numpy.prod(shape[1:])) ** 0.5
    weights.append(numpy_helper.from_array(values.astype(numpy.float32), f"weight{len(weights)}"))
    return weights[-1].name


def convolve(value, inputs, outputs, size=1, stride=1, gain=2.0):
    kernel, bias = weight(outputs, inputs, size, size, gain=gain), weight(outputs, gain=1e-4)
    return node("Conv", value, kernel, bias, strides=[stride] * 2, pads=[size // 2] * 4)


value = node("Relu", convolve("images", 3, 64, 7, 2))
value, channels = node("MaxPool", value, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
    for block in range(blocks):
        stride = 2 if width > 64 and not block else 1
        branch = node("Relu", convolve(value, channels, width))
        branch = node("Relu", convolve(branch, width, width, 3, stride))
        shortcut = value if block else convolve(value, channels, 4 * width, 1, stride)
        value, channels = (
            node("Relu", node("Add", convolve(branch, width, 4 * width, gain=0.2), shortcut)),
            4 * width,
        )
value = node("Gemm", node("Flatten", node("GlobalAveragePool", value)), weight(1000, channels), transB=1)

images = helper.make_tensor_value_info("images", TensorProto.FLOAT, [8, 3, 224, 224])
scores = helper.make_tensor_value_info(value, TensorProto.FLOAT, [8, 1000])
graph = helper.make_graph(nodes, "resnet50", [images], [scores], weights)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), sys.argv[1])
