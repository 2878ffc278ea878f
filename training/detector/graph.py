"""A small builder of int8 ONNX graphs.

Writing the graph directly gives onnxruntime's fused operators for certain, where an exported one
depends on its optimiser recognising the patterns.
"""

from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
FUSED = {"DynamicQuantizeMatMul", "MultiHeadAttention", "Gelu"}
# Seven bits: with eight, processors without VNNI overflow and give other scores.
LARGEST_WEIGHT = 63


def in_bytes(bounds: tuple[float, float]) -> tuple[Array, Array]:
    """The scale and the zero point that spread a range over a byte."""
    low, high = bounds
    scale = (high - low) / 255
    return np.array(scale, np.float32), np.array(round(-low / scale), np.uint8)


class Graph:
    def __init__(self, prefix: str = "") -> None:
        """`prefix` keeps the names in a branch apart from those around it."""
        self.prefix = prefix
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{self.prefix}n{len(self.nodes)}"
        domain = "com.microsoft" if kind in FUSED else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"{self.prefix}c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def linear(self, value: str, weight: Array, bias: Array) -> str:
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / LARGEST_WEIGHT
        rounded = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", value, rounded, scale, np.zeros(len(scale), np.int8), bias)

    def convolve(
        self,
        value: str,
        weight: Array,
        bias: Array,
        dilation: int,
        given: tuple[float, float],
        made: tuple[float, float],
    ) -> str:
        """Along the tokens, channels last. The result is clipped to `made`, so a range from 0 rectifies it."""
        before, after = in_bytes(given), in_bytes(made)
        scale = np.maximum(np.abs(weight).max(axis=(1, 2)), 1e-8) / LARGEST_WEIGHT
        kernel = np.round(weight / scale[:, None, None]).astype(np.int8), scale, np.zeros(len(scale), np.int8)
        offset = np.round(bias / scale / before[0]).astype(np.int32)
        # onnxruntime convolves bytes with the channels last, and so drops both transpositions.
        value = self.op("Transpose", self.op("QuantizeLinear", value, *before), perm=[0, 2, 1])
        value = self.op(
            "QLinearConv", value, *before, *kernel, *after, offset, dilations=[dilation], pads=[dilation] * 2
        )
        return self.op("DequantizeLinear", self.op("Transpose", value, perm=[0, 2, 1]), *after)

    def lookup(self, table: Array, ids: str) -> str:
        scale = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-8) / 127
        rows = self.op("Gather", np.round(table / scale).astype(np.int8), ids)
        return self.op("Mul", self.op("Cast", rows, to=TensorProto.FLOAT), self.op("Gather", scale, ids))

    def as_branch(self, output: str) -> Any:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        return helper.make_graph(self.nodes, self.prefix, [], outputs, self.constants)

    def serialise(self, inputs: dict[str, list[int | str]], outputs: dict[str, str]) -> bytes:
        nodes = self.nodes + [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            nodes,
            "wardgate",
            [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)
