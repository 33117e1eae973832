"""Finds the orientation of photos that record none, by a vote among a sample of their faces."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from egolake.core.runs import groups_of, seconds_of
from egolake.study.paths import cards_of

UPRIGHT, NO_VOTE = 1, 0
FIRST_SAMPLE, LARGEST_SAMPLE = 96, 300
"""Photos sampled before a card is accepted as upright, and at most after a vote for a rotation."""
DAILY_SHARE = 0.04
"""The share of each day's photos that is sampled, in case the camera was put on differently."""
UNANIMOUS_VOTES, CONTESTED_VOTES = 6, 16
"""Sampling stops at this many votes: if they all agree, and if they do not."""
VOTES_TO_TURN, VOTES_TO_DOUBT = 3, 2
"""The votes that are needed to rotate photos, and to show that the others' orientation differs."""
FALSE_VOTE_SHARE = 0.01
"""The share of an upright card's photos that may wrongly vote for a rotation."""
MIN_PHOTOS_IN_A_HALF = 10


class OrientationVote:
    """Decides the orientation of photos, by the faces in a sample of them.

    `find_vote` opens a picture and returns the orientation of its faces;
    `known` has earlier runs' votes.
    """

    def __init__(self, find_vote: Callable[[str], int] | None, known: Mapping[str, int]) -> None:
        self._find_vote, self._known = find_vote, known
        self.votes: dict[str, int] = {}

    def orientations(self, photos: pd.DataFrame) -> pd.Series:
        photos = photos.sort_values("taken_at", kind="stable")
        found = np.full(len(photos), UPRIGHT)
        pictures, (days, _) = photos.picture.to_numpy(), pd.factorize(photos.day)
        minutes = seconds_of(photos.taken_at) // 60
        for card in photos.groupby([cards_of(photos.path), "camera"]).indices.values():
            usual, is_split = self._tally(pictures[card], minutes[card], UPRIGHT, FIRST_SAMPLE)
            is_doubtful = is_split or usual != UPRIGHT
            for day in (card[each] for each in groups_of(days[card])):
                sample_size = FIRST_SAMPLE if is_doubtful else len(day) * DAILY_SHARE
                found[day] = self._by_halves(pictures[day], minutes[day], usual, sample_size)
        return pd.Series(found, photos.index)

    def _by_halves(
        self, pictures: np.ndarray, minutes: np.ndarray, usual: int, sample_size: float
    ) -> np.ndarray:
        """One orientation, unless the votes are split: then each half of the time has its own."""
        winner, is_split = self._tally(pictures, minutes, usual, sample_size)
        half = len(pictures) // 2
        if not is_split or half < MIN_PHOTOS_IN_A_HALF:
            return np.full(len(pictures), winner)
        first = self._by_halves(pictures[:half], minutes[:half], winner, FIRST_SAMPLE)
        second = self._by_halves(pictures[half:], minutes[half:], winner, FIRST_SAMPLE)
        return np.concatenate([first, second])

    def _tally(
        self, pictures: np.ndarray, minutes: np.ndarray, usual: int, sample_size: float
    ) -> tuple[int, bool]:
        """The winner, and whether several votes went against it.

        Photos are tried in order of digest: a random sample, which later uploads change little.
        """
        votes, voted_in, tried = Counter[int](), set(), 0
        sample = pc.sort_indices(pa.array(pictures))[:LARGEST_SAMPLE].to_numpy()
        for picture, minute in zip(pictures[sample], minutes[sample], strict=True):
            has_enough = tried >= sample_size or votes.total() >= UNANIMOUS_VOTES
            if votes.total() >= CONTESTED_VOTES or (has_enough and votes.keys() <= {usual}):
                break
            tried += 1
            # One vote a minute, or a burst from a camera in the hand would decide.
            if minute not in voted_in and (vote := self._vote(picture)):
                votes[vote] += 1
                voted_in.add(minute)
        [(leader, count)] = votes.most_common(1) or [(usual, 0)]
        needed = (
            VOTES_TO_DOUBT if leader == UPRIGHT else VOTES_TO_TURN + int(FALSE_VOTE_SHARE * tried)
        )
        winner = leader if count >= needed else usual
        return winner, votes.total() - votes[winner] >= VOTES_TO_DOUBT

    def _vote(self, picture: str) -> int:
        if picture in self._known:
            self.votes[picture] = int(self._known[picture])
        elif self._find_vote and picture not in self.votes:
            self.votes[picture] = self._find_vote(picture)
        return self.votes.get(picture, NO_VOTE)


def undecided_cards(files: pd.DataFrame) -> list[str]:
    """The cards whose sample had too few faces to confirm their assumed orientation."""
    tried = files[files.faces_upright.notna()]
    agreeing = tried.faces_upright.eq(tried.orientation).groupby(cards_of(tried.path)).sum()
    return sorted(agreeing.index[agreeing < VOTES_TO_DOUBT])
