"""Search by words, by an example photo, or by both."""

import os
from functools import cached_property

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.runs import unit_rows
from egolake.vision.context.settings import ContextSettings
from egolake.vision.context.text import TextEncoder, plain_words
from egolake.vision.search.embeddings import MIXED_MODELS
from egolake.vision.search.examples import Examples
from egolake.vision.search.index import PhotoIndex

MOST_HITS, LONGEST_TEXT = 1000, 1000
EXAMPLE_WEIGHT = 0.3
"""The weight of an example photo against 1 for words. Cosines between photos vary about three
times as much as those between a photo and a text."""
COLUMNS = ["participant_id", "taken_at", "path", "score", "local_time", "video_seconds", "photo_id"]


class PhotoSearch:
    """Answers queries from an index. Each model is loaded when it is first needed."""

    def __init__(self, index: PhotoIndex, settings: ContextSettings) -> None:
        self.index, self._settings = index, settings
        self.examples = Examples(index.lake, settings)

    def find(
        self,
        text: str = "",
        like: str | os.PathLike[str] | None = None,
        participant_id: str | None = None,
        limit: int = 20,
    ) -> pd.DataFrame:
        """`like` is a photo's path as a search gives it, or any picture's file."""
        self._check(text, like is not None, participant_id, limit)
        example = None if like is None else self.examples.of_path(os.fspath(like))
        found = self.hits(text, example, participant_id, limit)
        return found.assign(score=found["score"].round(4))[COLUMNS]

    def hits(
        self, text: str, example: np.ndarray | None, participant_id: str | None, limit: int
    ) -> pd.DataFrame:
        """As `PhotoIndex.best` gives them. The score is a cosine similarity."""
        self._check(text, example is not None, participant_id, limit)
        parts = [self._text_encoder.embed([text])[0]] if plain_words(text) else []
        parts += [] if example is None else [EXAMPLE_WEIGHT * example]
        [query] = unit_rows(np.sum(parts, axis=0, keepdims=True))

        def score(embeddings: np.ndarray) -> np.ndarray:
            if embeddings.shape[1] != len(query):
                raise EgolakeError(MIXED_MODELS)
            return embeddings @ query

        return self.index.best(score, limit, participant_id)

    @cached_property
    def _text_encoder(self) -> TextEncoder:
        return TextEncoder(self._settings.model_folder())

    def _check(self, text: str, has_example: bool, participant_id: str | None, limit: int) -> None:
        if len(text) > LONGEST_TEXT:
            raise EgolakeError(f"Describe the photo in at most {LONGEST_TEXT:,} letters.")
        if not (plain_words(text) or has_example):
            raise EgolakeError("Give some words to search for, or an example photo.")
        if not 1 <= limit <= MOST_HITS:
            raise EgolakeError(f"The limit must be from 1 to {MOST_HITS:,}.")
        if participant_id is None:
            return
        if participant_id in self.index.lake.withdrawn():
            raise EgolakeError(f"Participant {participant_id} has withdrawn.")
        if participant_id not in self.index.lake.participants():
            raise EgolakeError(f"The lake has no participant {participant_id}.")
