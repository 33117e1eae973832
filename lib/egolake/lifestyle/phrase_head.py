"""Learning a classifier of embeddings from labelled photos, starting from its phrases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from egolake.core.runs import unit_rows
from egolake.lifestyle.phrase_model import PhraseModel

PENALTY = 0.05
"""On the squared weights, against the log loss summed over photos. Between 0.02 and 0.1 did best
in cross-validation of activity, place and setting."""
BIAS_PENALTY = 1.0
"""Stronger, so that a class does not vanish just because few photos of it were labelled."""
PHRASE_WEIGHT, PHRASE_SPREAD = 3.0, 0.2
"""Each phrase also counts as this many photos, which lie this far from the mean photo in the
phrase's direction. Otherwise a class with no labelled photo is only ever learnt to be wrong."""


def fit_head(
    start: PhraseModel,
    embeddings: np.ndarray,
    labels: Sequence[str] | np.ndarray,
    weights: np.ndarray | None = None,
    penalty: float = PENALTY,
) -> PhraseModel:
    """Multinomial logistic regression, with the phrases' log probabilities as a fixed offset.

    With few photos the phrases still decide. Each label is one of `start.classes`, and each of
    `start`'s phrases belongs to one class. A weight says how many photos a row counts as.
    """
    weights = np.ones(len(embeddings)) if weights is None else weights
    centre, phrases = np.average(embeddings, axis=0, weights=weights), unit_rows(start.vectors)
    embeddings = np.vstack([embeddings, centre + PHRASE_SPREAD * (phrases - phrases.mean(axis=0))])
    truth = np.vstack([np.asarray(labels)[:, None] == np.array(start.classes), start.meanings > 0])
    weights = np.append(weights, np.full(len(phrases), PHRASE_WEIGHT))
    offset = np.log(start.probabilities(embeddings) + 1e-12)
    # A short constant column gives the bias its stronger penalty.
    constant = np.sqrt(penalty / BIAS_PENALTY)
    inputs = np.column_stack([embeddings - centre, np.full(len(embeddings), constant)])
    shape = inputs.shape[1], len(start.classes)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(offset + inputs @ flat.reshape(shape), axis=1)
        gradient = inputs.T @ (weights[:, None] * (np.exp(logs) - truth))
        value = -weights @ logs[truth] + penalty * flat @ flat / 2
        return value, gradient.ravel() + penalty * flat

    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", tol=1e-6)
    slopes, bias = found.x.reshape(shape)[:-1], constant * found.x.reshape(shape)[-1]
    # Adding a class's logit to each of its phrases is the same as adding it to the class.
    return replace(
        start,
        vectors=(start.vectors + start.meanings @ slopes.T).astype(np.float32),
        offsets=start.offsets + start.meanings @ (bias - centre @ slopes),
    )
