"""The lifestyle paper's BiLSTM-CRF, in torch, as it is trained."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

SCENE_UNITS, OBJECT_UNITS, COMBINED_UNITS = 500, 400, 500
CORRECTION_PENALTY = 0.01
"""The penalty on the squares of corrections to the starter's or another classifier's answers."""
TRUSTED_TICKS = 3000
"""About three coded days. With fewer, the penalty is above 1, or the network would overfit."""
PADDING = -1
"""The label of the steps that fill up a short window."""


def crf_log_likelihood(emissions: Tensor, transitions: Tensor, labels: Tensor) -> Tensor:
    """The log likelihood of each window's labels, given [windows, steps, classes] scores."""
    present, path = labels != PADDING, labels.clamp(min=0)
    emitted = emissions.gather(2, path[..., None])[..., 0] * present
    followed = transitions[path[:, :-1], path[:, 1:]] * present[:, 1:]
    every_path = emissions[:, 0]
    for step in range(1, labels.shape[1]):
        extended = (every_path[..., None] + transitions).logsumexp(dim=1) + emissions[:, step]
        every_path = torch.where(present[:, step, None], extended, every_path)
    return emitted.sum(dim=1) + followed.sum(dim=1) - every_path.logsumexp(dim=1)


class ActivityNetwork(nn.Module):
    """The BiLSTM-CRF, whose forward pass gives the training loss.

    Without `transitions` it is the BiLSTM alone, and each tick is decoded by itself.
    With `answers`, the input is another classifier's answer, and each answer starts with that row
    of class scores. The network learns corrections to them, as it does to a batch's `start`.
    """

    answers: Tensor | None
    correction_penalty = CORRECTION_PENALTY

    def __init__(
        self,
        classes: int,
        scene_size: int,
        object_size: int,
        hidden: int,
        dropout: float,
        transitions: np.ndarray | None,
        answers: np.ndarray | None = None,
    ) -> None:
        super().__init__()
        self.scene = nn.Linear(scene_size, SCENE_UNITS)
        self.objects = nn.Linear(object_size, OBJECT_UNITS) if object_size else None
        branches = SCENE_UNITS + (OBJECT_UNITS if object_size else 0)
        self.combine = nn.Linear(branches, COMBINED_UNITS)
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(COMBINED_UNITS, hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * hidden, classes)
        start = np.zeros((classes, classes)) if transitions is None else transitions
        self.transitions = nn.Parameter(torch.tensor(start).float(), transitions is not None)
        self.register_buffer("answers", None if answers is None else torch.tensor(answers).float())

    def start_without_corrections(self, labelled_ticks: int) -> None:
        """Zeroes the output layer, and penalises corrections less the more labels there are."""
        self.correction_penalty = CORRECTION_PENALTY + TRUSTED_TICKS / labelled_ticks
        for weights in self.output.parameters():
            nn.init.zeros_(weights)

    def scores(self, features: Tensor, present: Tensor) -> Tensor:
        """The BiLSTM's class scores for [windows, steps, features]."""
        scene, objects = features.tensor_split([self.scene.in_features], dim=-1)
        branches = [self.scene(functional.layer_norm(scene, scene.shape[-1:]))]
        if self.objects is not None:
            branches.append(self.objects(functional.layer_norm(objects, objects.shape[-1:])))
        combined = self.combine(torch.cat(branches, dim=-1).relu()).relu()
        states, _ = self.lstm(self.dropout(combined) * present[..., None])
        return self.output(self.dropout(states))

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        """The loss for each tick."""
        features, labels = batch["features"], batch["labels"]
        present = labels != PADDING
        if self.answers is None:
            own, start = self.scores(features, present), batch.get("start")
        else:
            # The classes are shuffled in each window, so the network learns how answers follow
            # each other, and not which classes its few days happen to hold.
            order = torch.rand_like(features[:, :1]).argsort(dim=2).expand_as(features)
            own = self.scores(features.gather(2, order), present).gather(2, order.argsort())
            start = features @ self.answers
        scores = own if start is None else own + start
        penalty = 0 if start is None else self.correction_penalty * own.square().sum(dim=2).mean()
        crf_loss = -crf_log_likelihood(scores, self.transitions, labels).sum() / present.sum()
        # The CRF's loss alone leaves the scores weak. They suffice in a window, but over a whole
        # stretch short activities would be smoothed away.
        tick_loss = functional.cross_entropy(scores.transpose(1, 2), labels, ignore_index=PADDING)
        return crf_loss + tick_loss + penalty

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.numpy().copy() for name, value in self.state_dict().items()}
