"""The activity starter, and how a study's labels bend it before the network corrects it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.phrase_model import CONTEXT, PhraseModel, feature
from egolake.lifestyle.ticks import Ticks
from egolake.training.examples import Example
from egolake.training.predictor import load_predictor
from egolake.training.registry.versions import WEIGHTS
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings

BUNDLE = Path(__file__).with_name("starter")
CHANGE_COST = 4.0
"""What the CRF charges for a change of activity, in the log probabilities of ticks."""
NAME_TICKS, ACTIVITY_TICKS, PHRASE_TICKS = 10, 200, 20
"""Labelled ticks that it takes to rename an activity, to overrule it, and to overrule a phrase."""


def from_phrases(context: ContextSettings) -> PhraseModel:
    sentences = {name: [f"a photo of {each}." for each in some] for name, some in PHRASES.items()}
    return PhraseModel.of(Answers.of(context, sentences), CHANGE_COST)


def starter(context: ContextSettings) -> PhraseModel:
    """For that image-text model. The default one's ships, so that it needs no text model."""
    if context.model == DEFAULT_MODEL:
        return load_predictor(BUNDLE / WEIGHTS)
    return from_phrases(context)


def in_study_terms(
    start: PhraseModel, examples: Iterable[Example], classes: tuple[str, ...]
) -> PhraseModel:
    """Each phrase comes to mean what coders called the photos that it fits.

    One that fits few of them means what its activity's other phrases do, or else that activity.
    """
    same = np.eye(len(classes))
    counts = np.zeros((len(start.vectors), len(classes)))
    for example in examples:
        ticks = Ticks.of(example.features)
        fits = ticks.means(start.fits(feature(example.features, CONTEXT)))
        counts += fits.T @ same[np.searchsorted(classes, example.label[ticks.nearest_photo])]
    own, seen = same[np.searchsorted(classes, start.classes)], start.meanings.T @ counts
    # A name that the starter lacks is the coders' word for the activity that it fits best.
    synonyms = (seen == seen.max(axis=0)) & ~own.any(axis=0)
    named = _shares(seen * (own + synonyms) + NAME_TICKS * own)
    by_activity = _shares(seen + ACTIVITY_TICKS * named)
    meanings = _shares(counts + PHRASE_TICKS * start.meanings @ by_activity)
    return PhraseModel(classes, start.vectors, meanings, CHANGE_COST * (same - 1))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)
