"""The activity starter, and its translation into the names that a study's coders use."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.phrase_model import CONTEXT, MOVEMENT, PhraseModel, feature
from egolake.lifestyle.ticks import Ticks
from egolake.training.examples import Example
from egolake.training.registry.models import load_starter
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings

CHANGE_COST = 4.0
"""The CRF's penalty for a change of activity, in log probability."""
NAME_TICKS, ACTIVITY_TICKS, PHRASE_TICKS = 10, 200, 20
"""Labelled ticks that it takes to rename an activity, to overrule it, and to overrule a phrase."""


def from_phrases(context: ContextSettings) -> PhraseModel:
    sentences = {name: [f"a photo of {each}." for each in some] for name, some in PHRASES.items()}
    return PhraseModel.of(phrase_classifier(context, sentences), CHANGE_COST)


def starter(context: ContextSettings) -> PhraseModel:
    """The shipped model, which learnt from photos. Another image-text model has only phrases."""
    return load_starter("activity") if context.model == DEFAULT_MODEL else from_phrases(context)


def with_study_classes(
    start: PhraseModel, examples: Iterable[Example], classes: tuple[str, ...]
) -> PhraseModel:
    """Maps each phrase to the classes that coders gave the photos which it matches.

    A phrase that matches few of them follows its activity's other phrases, or keeps that activity.
    """
    same = np.eye(len(classes))
    counts = np.zeros((len(start.vectors), len(classes)))
    for example in examples:
        stretch, ticks = example.features, Ticks.of(example.features)
        matches = ticks.means(start.matches(feature(stretch, CONTEXT), stretch.get(MOVEMENT, 0.0)))
        counts += matches.T @ same[ticks.labels(example.label, classes)]
    own, seen = same[np.searchsorted(classes, start.classes)], start.meanings.T @ counts
    # A name that the starter lacks is the coders' word for the activity that it matches best.
    synonyms = (seen == seen.max(axis=0)) & ~own.any(axis=0)
    named = _shares(seen * (own + synonyms) + NAME_TICKS * own)
    by_activity = _shares(seen + ACTIVITY_TICKS * named)
    meanings = _shares(counts + PHRASE_TICKS * start.meanings @ by_activity)
    return replace(start, classes=classes, meanings=meanings, transitions=CHANGE_COST * (same - 1))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)
