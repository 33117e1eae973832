"""Converts a network's matrix products to 8-bit integers for CPUs, and back to floats for GPUs."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def quantised(model: bytes) -> bytes:
    """Dynamic quantisation: weights are stored in 8 bits, and inputs are scaled on each call."""
    graph = onnx.load_from_string(model)
    del graph.graph.value_info[:]
    # ONNX Runtime logs advice on the root logger. If that has no handler, Python adds one, which
    # would then print egolake's own log in another format.
    logging.root.addHandler(handler := logging.NullHandler())
    try:
        from onnxruntime.quantization import quantize_dynamic

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            # The reduced range cannot overflow on processors without VNNI.
            quantize_dynamic(graph, path, ["MatMul"], per_channel=True, reduce_range=True)
            return path.read_bytes()
    finally:
        logging.root.removeHandler(handler)


def dequantised(model: bytes) -> bytes:
    """The same weights in float products. A model with no integer products is returned as it is.

    ONNX Runtime's CUDA kernel does not take the unsigned inputs that dynamic quantisation gives.
    Starting from the quantised model means that executors are sent one small model for any device.
    """
    loaded = onnx.load_from_string(model)
    graph = loaded.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    producers = {name: node for node in graph.node for name in node.output}
    consumers = {name: node for node in graph.node for name in node.input}
    if not (products := [node for node in graph.node if node.op_type == "MatMulInteger"]):
        return model
    for product in products:
        # Each is Mul(Cast(MatMulInteger(DynamicQuantizeLinear(x), w)), Mul(x's scale, w's scale)).
        integer_input, name, _, zero_point = product.input
        rescaling = consumers[consumers[product.output[0]].output[0]]
        scale = producers[rescaling.input[1]].input[1]
        values, zeros, scales = (
            numpy_helper.to_array(weights[each]).astype(np.float32)
            for each in (name, zero_point, scale)
        )
        floats = numpy_helper.from_array((values - zeros) * scales, f"{product.output[0]}_weights")
        graph.initializer.append(floats)
        inputs = [producers[integer_input].input[0], floats.name]
        rescaling.CopyFrom(helper.make_node("MatMul", inputs, list(rescaling.output)))
    _drop_unused(graph)
    return loaded.SerializeToString()


def _drop_unused(graph: onnx.GraphProto) -> None:
    """In place. onnx's Extractor copies the model, which for SigLIP takes 0.7 GB more."""
    needed = {output.name for output in graph.output}
    for at in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[at].output):
            del graph.node[at]
        else:
            needed.update(graph.node[at].input)
    for at in reversed(range(len(graph.initializer))):
        if graph.initializer[at].name not in needed:
            del graph.initializer[at]
