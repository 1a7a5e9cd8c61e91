"""The networks that transfer trains, in PyTorch. Each takes (n, channels, height, width)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

SMALL_SIDE = 32
_TUNED_SHARE = 0.4  # of the convolutions: 11 of SFace's 27


def small_network() -> nn.Module:
    """Three convolution blocks for grey faces of 32 x 32, and 128 numbers out."""
    layers: list[nn.Module] = [nn.InstanceNorm2d(1)]
    for before, after in (1, 16), (16, 32), (32, 64):
        convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)]
    features = 64 * (SMALL_SIDE // 8) ** 2
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, 128), nn.BatchNorm1d(128))


class UnsupportedNetworkError(ValueError):
    """The graph holds something that cannot be trained here."""


class TunableGraph(nn.Module):
    """An ONNX graph whose first convolutions can learn; it computes in its input's precision.

    Each learns a change from its old weights, counted in units of its own size, so that one
    learning rate suits them all. BatchNorm statistics stay as they are.
    """

    def __init__(self, model: onnx.ModelProto, examples: Tensor) -> None:
        super().__init__()
        self._model = model
        self._nodes = [(node, _settings(node)) for node in model.graph.node]
        if unknown := {node.op_type for node in model.graph.node} - _OPERATIONS.keys():
            raise UnsupportedNetworkError(
                f"No training for the layers {', '.join(sorted(unknown))}."
            )
        self._weights = {t.name: _tensor(t) for t in model.graph.initializer}
        self._converted: dict[tuple[Any, Any], dict[str, Tensor]] = {}
        self._units: dict[str, Tensor] = {}
        self.changes = nn.ParameterList()
        self._choose_tuned(examples)

    def forward(self, images: Tensor) -> Tensor:
        return self._values(images)[self._model.graph.output[0].name].flatten(1)

    def export(self) -> onnx.ModelProto:
        """The same graph with the learnt weights."""
        model = onnx.ModelProto()
        model.CopyFrom(self._model)
        tuned = self._tuned()
        for tensor in model.graph.initializer:
            if tensor.name in tuned:
                array = tuned[tensor.name].detach().cpu().numpy()
                tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
        return model

    def _choose_tuned(self, examples: Tensor) -> None:
        convolutions = [node for node, _ in self._nodes if node.op_type == "Conv"]
        if not convolutions:
            raise UnsupportedNetworkError("The network has no convolution to tune.")
        with torch.no_grad():
            values = self._values(examples)
        for node in convolutions[: math.ceil(_TUNED_SHARE * len(convolutions))]:
            kernel = self._weights[node.input[1]]
            self._units[node.input[1]] = kernel.square().mean((1, 2, 3), keepdim=True).sqrt()
            if len(node.input) > 2:
                self._units[node.input[2]] = values[node.output[0]].std((0, 2, 3))
        self.changes.extend(torch.zeros_like(self._weights[name]) for name in self._units)

    def _tuned(self) -> dict[str, Tensor]:
        return {
            name: self._weights[name].to(change.device) + unit.to(change.device) * change
            for (name, unit), change in zip(self._units.items(), self.changes, strict=True)
        }

    def _values(self, images: Tensor) -> dict[str, Tensor]:
        form = images.device, images.dtype
        if form not in self._converted:
            self._converted[form] = {
                name: weight.to(*form) if weight.is_floating_point() else weight
                for name, weight in self._weights.items()
            }
        values = self._converted[form] | {n: w.to(*form) for n, w in self._tuned().items()}
        (source,) = (value.name for value in self._model.graph.input if value.name not in values)
        values[source] = images
        for node, settings in self._nodes:
            inputs = (values[name] for name in node.input if name)
            values[node.output[0]] = _OPERATIONS[node.op_type](*inputs, **settings)
        return values


def halfway(original: onnx.ModelProto, tuned: onnx.ModelProto) -> onnx.ModelProto:
    """The graph with the mean of both weights (Wortsman et al., CVPR 2022)."""
    model = onnx.ModelProto()
    model.CopyFrom(original)
    for tensor, other in zip(model.graph.initializer, tuned.graph.initializer, strict=True):
        if tensor != other:
            mean = (numpy_helper.to_array(tensor) + numpy_helper.to_array(other)) / 2
            tensor.CopyFrom(numpy_helper.from_array(mean, tensor.name))
    return model


def _tensor(tensor: onnx.TensorProto) -> Tensor:
    return torch.from_numpy(np.array(numpy_helper.to_array(tensor)))


def _settings(node: onnx.NodeProto) -> dict[str, Any]:
    settings = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    pads = settings.get("pads", [0] * 4)
    if pads[:2] != pads[2:] or settings.get("auto_pad", b"NOTSET") not in (b"NOTSET", b"VALID"):
        raise UnsupportedNetworkError("No training for layers that pad one side more.")
    return settings


def _convolve(x: Tensor, kernel: Tensor, bias: Tensor | None = None, **given: Any) -> Tensor:
    strides, pads = given.get("strides", 1), given.get("pads", [0, 0])[:2]
    dilations, groups = given.get("dilations", 1), given.get("group", 1)
    precision = x.dtype
    if groups > 1 and np.max(strides) > 1 and x.requires_grad:
        # The CPU library has no quick bfloat16 gradient for these.
        x, kernel, bias = x.float(), kernel.float(), None if bias is None else bias.float()
    return functional.conv2d(x, kernel, bias, strides, pads, dilations, groups).to(precision)


def _normalise(x: Tensor, *statistics: Tensor, epsilon: float = 1e-5, **_: Any) -> Tensor:
    scale, shift, mean, variance = statistics
    return functional.batch_norm(x, mean, variance, scale, shift, eps=epsilon)


def _multiply(a: Tensor, b: Tensor, c: Tensor | None = None, **given: Any) -> Tensor:
    product = (a.T if given.get("transA") else a) @ (b.T if given.get("transB") else b)
    return given.get("alpha", 1) * product + (0 if c is None else given.get("beta", 1) * c)


def _reshape(x: Tensor, shape: Tensor, **_: Any) -> Tensor:
    sizes = [size or x.shape[axis] for axis, size in enumerate(shape.tolist())]
    return x.reshape(len(x), *sizes[1:])  # exported graphs often fix the batch at 1


class _FixedPRelu(torch.autograd.Function):
    """PyTorch's own spends half of a training step on the gradient of slopes that never change."""

    @staticmethod
    def forward(context: Any, x: Tensor, slope: Tensor) -> Tensor:
        context.save_for_backward(x, slope)
        return functional.prelu(x, slope.flatten())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        x, slope = context.saved_tensors
        return torch.ops.aten.threshold_backward(gradient, x, 0).lerp_(gradient, slope), None


_OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "BatchNormalization": _normalise,
    "Constant": lambda value: _tensor(value),
    "Conv": _convolve,
    "Div": torch.div,
    "Dropout": lambda x, *_, **__: x,
    "Flatten": lambda x, axis=1: x.flatten(axis),
    "Gemm": _multiply,
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "Identity": lambda x: x,
    "MatMul": torch.matmul,
    "Mul": torch.mul,
    "PRelu": _FixedPRelu.apply,
    "Relu": torch.relu,
    "Reshape": _reshape,
    "Sigmoid": torch.sigmoid,
    "Sub": torch.sub,
}
