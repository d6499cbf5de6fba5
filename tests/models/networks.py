"""Networks with random weights whose outputs depend on their inputs, and their export to ONNX."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torchvision
from torch import nn


def two_convolutions(inputs: int, outputs: int) -> Any:
    layers = []
    for width in inputs, outputs:
        convolution = nn.Conv2d(width, outputs, 3, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]
    return nn.Sequential(*layers)


class UNet(nn.Module):  # type: ignore[misc,unused-ignore]
    """Three levels. One rises by a transposed convolution, and one by a bilinear resize."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(two_convolutions(*pair) for pair in [(3, 16), (16, 32), (32, 64)])
        self.rise = nn.ModuleList(
            [nn.ConvTranspose2d(64, 32, 2, stride=2), nn.Upsample(scale_factor=2, mode="bilinear")]
        )
        self.up = nn.ModuleList([two_convolutions(64, 32), two_convolutions(48, 16)])
        self.head = nn.Conv2d(16, 2, 1)

    def forward(self, x: Any) -> Any:
        skips = []
        for level, block in enumerate(self.down):
            x = block(nn.functional.max_pool2d(x, 2) if level else x)
            skips.append(x)
        for rise, block, skip in zip(self.rise, self.up, skips[-2::-1], strict=True):
            x = block(torch.cat([skip, rise(x)], 1))
        return self.head(x)


def se_resnet18() -> Any:
    """ResNet-18 with a squeeze-and-excitation block before each residual sum."""
    network = torchvision.models.resnet18()
    for block in network.modules():
        if isinstance(block, torchvision.models.resnet.BasicBlock):
            width = block.bn2.num_features
            gate = torchvision.ops.SqueezeExcitation(width, width // 16)
            block.bn2 = nn.Sequential(block.bn2, gate)
    return network


NETWORKS: dict[str, Callable[[], Any]] = {
    "mobilenet_v3_large": torchvision.models.mobilenet_v3_large,
    "resnet18": torchvision.models.resnet18,
    "se_resnet18": se_resnet18,
    "shufflenet_v2": torchvision.models.shufflenet_v2_x1_0,
    "efficientnet_b0": torchvision.models.efficientnet_b0,
    "unet": UNet,
}


def pictures(count: int) -> Any:
    """Noise over patches of colour, so that they still differ after a global pool."""
    patches = nn.functional.interpolate(torch.randn(count, 3, 4, 4), size=224, mode="bilinear")
    return patches + torch.randn(count, 3, 1, 1) + torch.randn(count, 3, 224, 224) / 2


@torch.no_grad()  # type: ignore[untyped-decorator,unused-ignore]
def randomize(network: Any) -> Any:
    """Draws each batch norm's statistics around the true ones. With arbitrary statistics the signal
    dies on its way, and the output is the last layer's bias whatever the input."""
    network.eval()
    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
    for norm in norms:
        norm.weight.uniform_(0.5, 1.5)
        norm.bias.normal_(0.5, 0.25)
        norm.momentum = None
        norm.train()
    network(pictures(8))
    for norm in norms:
        norm.running_mean += torch.randn_like(norm.running_mean) * norm.running_var.sqrt() / 10
        norm.running_var *= torch.empty_like(norm.running_var).uniform_(0.9, 1.5)
    return network.eval()


def export(network: Any, example: Any, path: Path, dynamo: bool, **options: Any) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        torch.onnx.export(network, (example,), path, dynamo=dynamo, **options)
