"""Fits the classifier that says who a photo shows."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from egolake.core.runs import unit_rows
from egolake.social.surroundings.classifiers import CLASSES, who_classifier
from egolake.vision.classifier import LinearClassifier
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import ContextSettings
from tools.starters.who_captions import CAPTIONS
from tools.starters.who_photos import N_FOLDS

PENALTY = 1e-4
"""On the squared distance of the weights from the captions' embeddings."""
CAPTION_SCALE = 60.0
NO_COMPANY = ("strangers", "screen", "mirror", "nobody")
STEP = 10.0
"""The weights are far larger than the bias, so the optimiser moves them in larger units."""


def fit_head(photos: pd.DataFrame, caption_scale: float = CAPTION_SCALE) -> LinearClassifier:
    """From rows of `embedded_photos`. A class weighs as the square root of its size."""
    embeddings = np.stack(photos["embedding"].tolist())
    mean = embeddings.mean(axis=0)
    centred, prior = embeddings - mean, caption_scale * _captions().T
    allowed = np.array([np.isin(CLASSES, _classes_of(who)) for who in photos["who"]])
    weights = photos.groupby("who")["who"].transform("size").to_numpy() ** -0.5
    weights /= weights.sum()

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = flat.reshape(-1, len(CLASSES)).astype(np.float32)
        return STEP * table[1:], table[0]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change, bias = unpacked(flat)
        scores = log_softmax(centred @ (prior + change) + bias, axis=1)
        masked = np.where(allowed, scores, -np.inf)
        errors = (np.exp(scores) - np.exp(log_softmax(masked, axis=1))) * weights[:, None]
        loss = PENALTY * np.square(change).sum() / 2 - weights @ logsumexp(masked, axis=1)
        of_weights = centred.T @ errors.astype(np.float32) + PENALTY * change
        return loss, np.vstack([errors.sum(axis=0), STEP * of_weights]).ravel()

    start = np.zeros((len(mean) + 1) * len(CLASSES))
    change, bias = unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x)
    return who_classifier(prior + change, bias - mean @ (prior + change))


def fold_heads(
    photos: pd.DataFrame, caption_scale: float = CAPTION_SCALE
) -> list[LinearClassifier]:
    """For each fold, a head that has seen none of it."""
    return [fit_head(photos[photos["fold"] != fold], caption_scale) for fold in range(N_FOLDS)]


def out_of_fold_company(photos: pd.DataFrame, heads: list[LinearClassifier]) -> pd.Series:
    """Each photo's probability of showing a companion or a meeting."""
    embeddings, folds = np.stack(photos["embedding"].tolist()), photos["fold"].to_numpy()
    by_head = np.stack([head.probabilities(embeddings) for head in heads])
    found = pd.DataFrame(by_head[folds, np.arange(len(folds))], photos.index, CLASSES)
    return found["together"] + found["meeting"]


def _classes_of(who: str) -> tuple[str, ...]:
    return NO_COMPANY if who == "no_company" else (who,)


def _captions() -> np.ndarray:
    answers = phrase_classifier(ContextSettings(), CAPTIONS)
    own = (answers.class_of == answers.names.index(name) for name in CLASSES)
    return unit_rows(np.stack([answers.vectors[rows].mean(axis=0) for rows in own]))
