"""Converts the part of a TensorFlow Lite network that BlazePose needs to ONNX."""

from typing import Any

import numpy as np
import tflite

from egolake.vision.onnx_graph import GraphBuilder

CHANNELS_FIRST = [0, 3, 1, 2]
TYPES = {
    tflite.TensorType.FLOAT32: "<f4",
    tflite.TensorType.FLOAT16: "<f2",
    tflite.TensorType.INT32: "<i4",
}


def to_onnx(content: bytes, n_outputs: int) -> bytes:
    """Keeps the first outputs. The input is one picture, as 1 x 3 x side x side from 0 to 255."""
    converter = _Converter(tflite.Model.GetRootAsModel(content, 0))
    pixels = converter.shape(converter.source.Inputs(0))
    tensors = converter.source.OutputsAsNumpy()[:n_outputs].tolist()
    outputs = {converter.value(tensor): converter.shape(tensor) for tensor in tensors}
    return converter.model("network", {"pixels": [pixels[at] for at in CHANNELS_FIRST]}, outputs)


class _Converter(GraphBuilder):
    """Works back from an output, so operators that only other outputs need are never met."""

    def __init__(self, model: tflite.Model) -> None:
        super().__init__()
        self._file, self.source = model, model.Subgraphs(0)
        operators = map(self.source.Operators, range(self.source.OperatorsLength()))
        self._producers = {operator.Outputs(0): operator for operator in operators}
        self._values = {self.source.Inputs(0): self.add("Div", "pixels", np.float32(255))}

    def shape(self, tensor: int) -> list[int]:
        return self.source.Tensors(tensor).ShapeAsNumpy().tolist()

    def value(self, tensor: int) -> str:
        if tensor not in self._values:
            self._values[tensor] = self._convert(self._producers[tensor])
        return self._values[tensor]

    def _convert(self, operator: tflite.Operator) -> str:
        kind = tflite.opcode2name(self._file.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        first, *others = operator.InputsAsNumpy().tolist()
        given = self.value(first)
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self._convolution(operator, is_depthwise=kind != "CONV_2D")
            case "ADD":
                total = self.add("Add", given, self.value(others[0]))
                return self._activated(total, _options(operator, tflite.AddOptions))
            case "PAD":
                margins = self._array(others[0])[CHANNELS_FIRST]
                return self.add("Pad", given, margins.T.ravel().astype(np.int64))
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                kernel, strides = [options.FilterHeight()] * 2, [options.StrideH()] * 2
                return self.add("MaxPool", given, kernel_shape=kernel, strides=strides)
            case "RESHAPE":
                moved = self.add("Transpose", given, perm=[0, 2, 3, 1])
                shape = np.array(self.shape(operator.Outputs(0)), np.int64)
                return self.add("Reshape", moved, shape)
            case "LOGISTIC":
                return self.add("Sigmoid", given)
        raise ValueError(f"The operator {kind} cannot be converted.")

    def _convolution(self, operator: tflite.Operator, is_depthwise: bool) -> str:
        given, kernel, bias = operator.InputsAsNumpy().tolist()
        kind = tflite.DepthwiseConv2DOptions if is_depthwise else tflite.Conv2DOptions
        options = _options(operator, kind)
        weights = self._array(kernel).transpose([3, 0, 1, 2] if is_depthwise else CHANNELS_FIRST)
        result = self.add(
            "Conv",
            self.value(given),
            weights,
            self._array(bias),
            strides=[options.StrideH(), options.StrideW()],
            group=len(weights) if is_depthwise else 1,
            auto_pad="SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "VALID",
        )
        return self._activated(result, options)

    def _activated(self, name: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return name
            case tflite.ActivationFunctionType.RELU6:
                return self.add("Clip", name, np.float32(0), np.float32(6))
        raise ValueError("Only ReLU6 can be converted.")

    def _array(self, tensor: int) -> np.ndarray:
        if tensor in self._producers:  # which widens weights that are stored in 16 bits
            return self._array(self._producers[tensor].Inputs(0)).astype(np.float32)
        stored = self.source.Tensors(tensor)
        content = self._file.Buffers(stored.Buffer()).DataAsNumpy()
        return content.view(TYPES[stored.Type()]).reshape(self.shape(tensor))


def _options(operator: tflite.Operator, kind: type) -> Any:
    table, options = operator.BuiltinOptions(), kind()
    options.Init(table.Bytes, table.Pos)
    return options
