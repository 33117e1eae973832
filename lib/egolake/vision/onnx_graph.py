"""Builds an ONNX model node by node, for weights that were published in another format."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Shapes = Mapping[str, Sequence[int | str]]
"""Of float tensors, by name."""


class GraphBuilder:
    """Collects the nodes and constants of an ONNX graph."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node, and returns its output's name. An input is such a name, or an array."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def model(self, name: str, inputs: Shapes, outputs: Shapes) -> bytes:
        given, found = (
            [helper.make_tensor_value_info(key, TensorProto.FLOAT, ends[key]) for key in ends]
            for ends in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, name, given, found, self._constants)
        opsets = [helper.make_opsetid("", 17)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def _constant(self, values: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
