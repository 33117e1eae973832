"""The starter's expression network, and how it is fitted."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from tqdm import trange

EPOCHS, BATCH = 16, 128
NOISY_SHARE = 0.3
"""How many of the faces with a single noisy label each epoch sees."""


class Standardise(nn.Module):
    """Takes out brightness and contrast, which vary far more on a wearable camera than in FER."""

    def forward(self, faces: torch.Tensor) -> torch.Tensor:
        centred = faces - faces.mean((2, 3), keepdim=True)
        return centred / ((centred * centred).mean((2, 3), keepdim=True) + 16).sqrt()


def _conv(inputs: int, outputs: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def _network() -> nn.Module:
    layers = [Standardise(), *_conv(1, 16)]
    for width in (16, 32, 64):
        layers += [nn.MaxPool2d(2), *_conv(width, 2 * width), *_conv(2 * width, 2 * width)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.2), nn.Linear(128, 8)]
    return nn.Sequential(*layers, *head)


def _augment(faces: torch.Tensor) -> torch.Tensor:
    def spread(size: float) -> torch.Tensor:
        return (torch.rand(len(faces)) * 2 - 1) * size

    angle, zoom, flip = spread(0.22), 1 + spread(0.14), spread(1).sign()
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    affine = torch.stack([cos * flip, -sin, spread(0.12), sin * flip, cos, spread(0.12)], 1)
    grid = F.affine_grid(affine.view(-1, 2, 3), list(faces.shape), align_corners=False)
    faces = F.grid_sample(faces, grid, padding_mode="border", align_corners=False)
    # Distant faces have fewer pixels than the network's input.
    blurred, side = len(faces) // 6, int(torch.randint(20, 36, ()))
    small = F.interpolate(faces[:blurred], side, mode="area")
    faces[:blurred] = F.interpolate(small, faces.shape[-1], mode="bilinear")
    return faces


def fit(faces: np.ndarray, shares: np.ndarray, is_noisy: np.ndarray) -> nn.Module:
    """Fits N x 48 x 48 grey faces to each class's share of the votes."""
    torch.manual_seed(0)
    images, targets = torch.tensor(faces)[:, None], torch.tensor(shares).float()
    clean, noisy = (torch.tensor(np.flatnonzero(rows)) for rows in (~is_noisy, is_noisy))
    n_noisy = int(NOISY_SHARE * len(noisy))
    steps = (len(clean) + n_noisy) // BATCH
    network = _network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=EPOCHS * steps, pct_start=0.2
    )
    for _ in trange(EPOCHS, unit="epoch"):
        rows = torch.cat([clean, noisy[torch.randperm(len(noisy))[:n_noisy]]])
        for batch in rows[torch.randperm(len(rows))][: steps * BATCH].view(steps, BATCH):
            optimiser.zero_grad()
            F.cross_entropy(network(_augment(images[batch].float())), targets[batch]).backward()
            optimiser.step()
            schedule.step()
    return network.eval()
