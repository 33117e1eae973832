"""Builds dlib's face identity network in ONNX from its published weights.

dlib's own wheel has no BLAS and no GPU support, and takes twenty times as long.
"""

import math

import numpy as np

from egolake.vision.onnx_graph import GraphBuilder

STAGES = [(32, 3, False), (64, 4, True), (128, 3, True), (256, 3, True), (256, 1, True)]
"""Channels, blocks, and whether the first block halves the size."""
MEAN_RGB = np.array([122.782, 117.001, 104.298], np.float32).reshape(1, 3, 1, 1)


class _Builder(GraphBuilder):
    """Reads dlib's weights in order, and collects the ONNX nodes that use them."""

    def __init__(self, weights: bytes) -> None:
        super().__init__()
        self.weights, self.position = weights, 0

    def take(self, *shape: int) -> np.ndarray:
        """The file's next tensor: dlib writes a version, four sizes and then raw floats."""
        header = b""
        for number in (2, *shape, 1, 1, 1)[:5]:
            length = (number.bit_length() + 7) // 8
            header += bytes([length]) + number.to_bytes(length, "little")
        start = self.weights.index(header, self.position) + len(header)
        self.position = start + 4 * math.prod(shape)
        return np.frombuffer(self.weights[start : self.position], "<f4").reshape(shape)

    def conv(self, x: str, inputs: int, outputs: int, size: int, stride: int) -> str:
        """A convolution with the affine layer that follows it folded in."""
        values = self.take(outputs * inputs * size * size + outputs)
        scale, shift = self.take(2 * outputs).reshape(2, -1)
        kernel = values[:-outputs].reshape(outputs, inputs, size, size) * scale.reshape(-1, 1, 1, 1)
        bias = values[-outputs:] * scale + shift
        pads = [size // 2 if stride == 1 else 0] * 4
        return self.add("Conv", x, kernel, bias, strides=[stride] * 2, pads=pads)

    def pad(self, x: str, channels: int = 0, pixels: int = 0) -> str:
        return self.add("Pad", x, np.array([0, 0, 0, 0, 0, channels, pixels, pixels], np.int64))


def dlib_resnet(weights: bytes) -> bytes:
    """The network for aligned 150 x 150 RGB chips."""
    net = _Builder(weights)
    x = net.add("Div", net.add("Sub", "chips", MEAN_RGB), np.array(256, np.float32))
    x = net.add("Relu", net.conv(x, 3, 32, 7, 2))
    x = net.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = 32, 35
    for outputs, blocks, halves in STAGES:
        for block in range(blocks):
            stride = 2 if halves and block == 0 else 1
            y = net.add("Relu", net.conv(x, channels, outputs, 3, stride))
            y = net.conv(y, outputs, outputs, 3, 1)
            if stride == 2:  # dlib adds tensors of unequal size by padding the smaller with zeros
                x = net.add("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x, y = net.pad(x, channels=outputs - channels), net.pad(y, pixels=1 - side % 2)
                channels, side = outputs, side // 2
            x = net.add("Relu", net.add("Add", x, y))
    x = net.add("MatMul", net.add("Flatten", net.add("GlobalAveragePool", x)), net.take(256, 128))
    return net.model("dlib_resnet", {"chips": ["n", 3, 150, 150]}, {x: ["n", 128]})
