"""The LSTM in torch, for training."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from egolake.social.lstm.classifier import LstmDesign, with_context

INITIAL_WEIGHT = 0.1


class LstmNetwork(nn.Module):
    """An LSTM and its output layer, whose forward pass gives a batch's loss."""

    def __init__(
        self,
        design: LstmDesign,
        n_inputs: int,
        dropout: float = 0.0,
        penalty: float = 0.0,
        context_weight: float = 0.0,
    ) -> None:
        """`penalty` is on the squared weights from the cells to the output."""
        super().__init__()
        self.design, self.penalty = design, penalty
        self.dropout = nn.Dropout(dropout)
        self.weights = nn.ParameterDict(
            {
                name: nn.Parameter(torch.empty(shape).uniform_(-INITIAL_WEIGHT, INITIAL_WEIGHT))
                for name, shape in design.weight_shapes(n_inputs).items()
            }
        )
        # Only the change is a parameter, so that weight decay pulls towards the initial values.
        self.first_mixing = (context_weight, 1.0, 0.0)
        self.mixing_change = nn.Parameter(torch.zeros(3), requires_grad=context_weight > 0)
        if design.forget_gate:
            # An open forget gate lets early steps reach the output from the first batch on.
            self.weights["bias"].data[2 * design.blocks : 3 * design.blocks] = 1

    def logits(self, steps: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        """`pooling` weighs each step's output, and is zero on the padding at a series' end."""
        longest = int(pooling.any(dim=0).nonzero().max()) + 1
        outputs = self.design.outputs(self.weights, steps[:, :longest], torch.sigmoid, torch.tanh)
        pooled = (torch.stack(list(outputs), dim=1) * pooling[:, :longest, None]).sum(dim=1)
        pooled = self.dropout(pooled)
        if self.design.shortcut:
            pooled = torch.hstack([pooled, (steps * pooling[:, :, None]).sum(dim=1)])
        return pooled @ self.weights["output"] + self.weights["output_bias"]

    def forward(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        logits = self.logits(batch["steps"], batch["pooling"])
        if "context" in batch:
            logits = with_context(logits, batch["context"], *self.mixing())
        loss = functional.binary_cross_entropy_with_logits(logits, batch["label"], batch["weight"])
        cells = self.design.blocks * self.design.cells_per_block
        return loss + self.penalty * self.weights["output"][:cells].square().sum()

    def mixing(self) -> torch.Tensor:
        """The weights of the image-text model's logit and of the LSTM's, and their bias."""
        return torch.tensor(self.first_mixing) + self.mixing_change

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}
