"""The 8-bit model for CPUs, its float form for GPUs, and the check of where nodes run."""

import logging

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from egolake.core.errors import EgolakeError
from egolake.vision.network import RECORD_PLACEMENT, check_placement
from egolake.vision.quantisation import dequantised, quantised

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(4, 32)).astype(np.float32)


@pytest.fixture(scope="module")
def model():
    """Two products of one input, as in attention, and a third of their result."""
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "a"], ["xa"]),
            helper.make_node("MatMul", ["x", "b"], ["xb"]),
            helper.make_node("Mul", ["xa", "xb"], ["both"]),
            helper.make_node("MatMul", ["both", "c"], ["y"]),
        ],
        "products",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 32])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["n", 32])],
        [numpy_helper.from_array(RANDOM.normal(size=(32, 32)).astype("f"), name) for name in "abc"],
    )
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry(RECORD_PLACEMENT, "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def test_quantising_leaves_the_logs_format_alone(model, monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])
    quantised(model)
    assert (logging.root.handlers, capsys.readouterr().err) == ([], "")


def test_a_gpu_gets_float_products_whose_results_do_not_depend_on_the_batch(model):
    floats = dequantised(quantised(model))
    graph = onnx.load_from_string(floats).graph
    assert {node.op_type for node in graph.node} == {"MatMul", "Mul"}
    assert [tensor.data_type for tensor in graph.initializer] == [onnx.TensorProto.FLOAT] * 3
    [expected], [found] = (session_of(each).run(None, {"x": ROWS}) for each in (model, floats))
    assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)
    [alone] = session_of(floats).run(None, {"x": ROWS[:1]})
    assert alone == pytest.approx(found[:1], abs=1e-2)
    assert dequantised(model) == model


def test_products_that_are_left_on_the_cpu_are_named(model):
    session = session_of(quantised(model))
    check_placement(session, "CPUExecutionProvider")
    with pytest.raises(EgolakeError, match="left these nodes on the CPU: 3 MatMulInteger"):
        check_placement(session, "CUDAExecutionProvider")
