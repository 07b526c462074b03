"""A network as an ONNX file, and back. Its parameters keep their names, and none is folded."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from grasp_core.errors import GraspError
from grasp_core.pose import Array
from grasp_core.writing import write_atomically
from grasp_learning.networks import network_class
from grasp_learning.networks.base import Net
from grasp_perception.learned.snapshot import STRIDE_PX
from grasp_perception.learned.weights import METADATA_KEY, open_network

# Relative to an output's size, or absolute below 1. Rounding alone reaches 0.001 where few, plain
# images leave batch normalisation with tiny variances; a wrong graph is off by far more.
MAX_DISAGREEMENT = 0.01

_OPSET = 18
_HALF_SUFFIX = ".half"


def export(net: Net, path: Path, images: Array) -> float:
    """Writes the file only if ONNX Runtime agrees with torch on `images`, and on another size
    of them. Returns the largest disagreement.

    The filters are rounded to 16 bits, in `net` too, which halves the file.
    """
    net.eval()
    filters = {name: tensor for name, tensor in net.named_parameters() if tensor.ndim == 4}
    for tensor in filters.values():
        tensor.data = tensor.data.half().float()
    model = _trace(net, torch.from_numpy(images[:2]))
    _store_in_half(model.graph, set(filters))
    helper.set_model_props(model, {METADATA_KEY: net.design.model_dump_json()})
    content = model.SerializeToString()

    with TemporaryDirectory() as folder:
        (trial := Path(folder) / path.name).write_bytes(content)
        runtime, eager = open_network(trial), net.as_network()
    wider = np.pad(images[:1], ((0, 0), (0, 0), (0, STRIDE_PX), (0, 3 * STRIDE_PX)), "reflect")
    pairs = [(runtime.run(batch), eager.run(batch)) for batch in (images, wider)]
    worst = np.max(
        [(np.abs(got - ours) / np.maximum(np.abs(ours), 1)).max() for got, ours in pairs]
    )
    if not worst <= MAX_DISAGREEMENT:
        raise GraspError(f"The ONNX file differs from the network by {worst:.2g}, so is not kept.")
    write_atomically(path, content)
    return float(worst)


def load(path: Path) -> Net:
    design = open_network(path).design
    net = network_class(design.network)(design)
    net.load_state_dict(read_parameters(path), strict=False)
    return net.eval()


def read_parameters(path: Path) -> dict[str, Tensor]:
    graph = onnx.load(path, load_external_data=False).graph
    stored = {
        each.name.removesuffix(_HALF_SUFFIX): torch.tensor(numpy_helper.to_array(each)).float()
        for each in graph.initializer
    }
    # Parameters of equal value are stored once, and copied to their other names.
    copies = [node for node in graph.node if node.op_type == "Identity" and node.input[0] in stored]
    return stored | {node.output[0]: stored[node.input[0]] for node in copies}


def _trace(net: Net, images: Tensor) -> onnx.ModelProto:
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net,
            (images,),
            file := Path(folder) / "traced.onnx",
            input_names=["image"],
            output_names=["output"],
            dynamic_axes={"image": {0: "count", 2: "rows", 3: "columns"}},
            opset_version=_OPSET,
            dynamo=False,
            do_constant_folding=False,
            training=torch.onnx.TrainingMode.PRESERVE,
        )
        return onnx.load(file)


def _store_in_half(graph: onnx.GraphProto, names: set[str]) -> None:
    for stored in graph.initializer:
        if (name := stored.name) in names:
            half = numpy_helper.to_array(stored).astype(np.float16)
            stored.CopyFrom(numpy_helper.from_array(half, name + _HALF_SUFFIX))
            cast = helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
