"""Active learning: a classifier from a few labels, and which photos to ask about next."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from egolake.lifestyle.phrase_head import PENALTY, fit_head
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.vision.search.embeddings import Score

SCREEN = 20
"""How many photos are shown to a coder at once."""
LIKELIEST = 5
"""How many of a screen's photos are the likeliest of the answer that has the fewest labels."""
MOST_PHOTOS = 5000
"""Of more labelled photos than this, an evenly spaced sample is learnt from."""
Best = Callable[[Score, int, list[str]], pd.DataFrame]
"""Gives that many unlabelled photos with the highest scores, other than those with these ids."""


def learn(
    start: PhraseModel,
    embeddings: Sequence[np.ndarray] | np.ndarray,
    answers: Sequence[str] | np.ndarray,
    penalty: float = PENALTY,
) -> PhraseModel:
    if not len(answers):
        return start
    step = -(-len(answers) // MOST_PHOTOS)
    return fit_head(start, np.array(embeddings[::step]), answers[::step], penalty=penalty)


def next_screen(model: PhraseModel, answers: Sequence[str], best: Best) -> pd.DataFrame:
    """The photos to ask about, each with the model's `guess`. `answers` are the labels so far.

    Most are those with the smallest margin between two answers. Margin sampling alone can miss
    a rare answer for several screens, while the phrases put the boundary in the wrong place.
    """
    rarest = int(np.argmin([answers.count(name) for name in model.classes]))

    def log_probabilities(embeddings: np.ndarray) -> np.ndarray:
        return np.log(model.probabilities(embeddings.astype(float)) + 1e-300)

    def negative_margin(embeddings: np.ndarray) -> np.ndarray:
        second, first = np.sort(log_probabilities(embeddings), axis=1)[:, -2:].T
        return second - first

    likeliest = best(lambda embeddings: log_probabilities(embeddings)[:, rarest], LIKELIEST, [])
    uncertain = best(negative_margin, SCREEN - len(likeliest), likeliest["photo_id"].tolist())
    photos = pd.concat([likeliest, uncertain], ignore_index=True) if len(uncertain) else likeliest
    guesses = [
        model.classes[log_probabilities(each[None]).argmax()] for each in photos["embedding"]
    ]
    return photos.assign(guess=guesses)
