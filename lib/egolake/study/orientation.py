"""Finds the orientation of photos that record none, by a vote among a sample of their faces."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from egolake.core.runs import groups_of, seconds_of
from egolake.study.cameras.roles import cards_of

UPRIGHT, NO_VOTE = 1, 0
FIRST_LOOK, LONGEST_LOOK = 96, 300
"""Photos sampled before a card is accepted as upright, and at most after a vote for a rotation."""
DAILY_SHARE = 0.04
"""The share of each day's photos that is sampled, in case the camera was put on differently."""
UNANIMOUS_VOTES, CONTESTED_VOTES, VOTES_TO_TURN, VOTES_TO_DOUBT = 6, 16, 3, 2
FALSE_VOTE_SHARE = 0.01
"""The share of an upright card's photos that may wrongly vote for a rotation."""
SHORTEST_STRETCH = 10


class OrientationVote:
    """Decides the orientation of photos, by the faces in a sample of them.

    `look` opens a picture and gives its vote; `known` has earlier runs' votes.
    """

    def __init__(self, look: Callable[[str], int] | None, known: Mapping[str, int]) -> None:
        self._look, self._known = look, known
        self.votes: dict[str, int] = {}

    def orientations(self, photos: pd.DataFrame) -> pd.Series:
        photos = photos.sort_values("taken_at", kind="stable")
        found = np.full(len(photos), UPRIGHT)
        pictures, (days, _) = photos.picture.to_numpy(), pd.factorize(photos.day)
        minutes = seconds_of(photos.taken_at) // 60
        for card in photos.groupby([cards_of(photos.path), "camera"]).indices.values():
            usual, is_split = self._poll(pictures[card], minutes[card], UPRIGHT, FIRST_LOOK)
            for day in (card[each] for each in groups_of(days[card])):
                least = FIRST_LOOK if is_split or usual != UPRIGHT else len(day) * DAILY_SHARE
                found[day] = self._settled(pictures[day], minutes[day], usual, least)
        return pd.Series(found, photos.index)

    def _settled(
        self, pictures: np.ndarray, minutes: np.ndarray, usual: int, least: float
    ) -> np.ndarray:
        """One orientation, unless the votes are split: then each half of the time has its own."""
        (winner, is_split), half = self._poll(pictures, minutes, usual, least), len(pictures) // 2
        if not is_split or half < SHORTEST_STRETCH:
            return np.full(len(pictures), winner)
        halves = slice(half), slice(half, None)
        return np.concatenate(
            [self._settled(pictures[each], minutes[each], winner, FIRST_LOOK) for each in halves]
        )

    def _poll(
        self, pictures: np.ndarray, minutes: np.ndarray, usual: int, least: float
    ) -> tuple[int, bool]:
        """The winner, and whether several votes went against it.

        Photos are tried in order of digest: a random sample, which later uploads change little.
        """
        votes, voted_in, tried = Counter[int](), set(), 0
        sample = pc.sort_indices(pa.array(pictures))[:LONGEST_LOOK].to_numpy()
        for picture, minute in zip(pictures[sample], minutes[sample], strict=True):
            is_settled = tried >= least or votes.total() >= UNANIMOUS_VOTES
            if votes.total() >= CONTESTED_VOTES or (is_settled and votes.keys() <= {usual}):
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
        elif self._look and picture not in self.votes:
            self.votes[picture] = self._look(picture)
        return self.votes.get(picture, NO_VOTE)


def undecided_cards(files: pd.DataFrame) -> list[str]:
    """The cards whose sample had too few faces to confirm their assumed orientation."""
    tried = files[files.faces_upright.notna()]
    agreeing = tried.faces_upright.eq(tried.orientation).groupby(cards_of(tried.path)).sum()
    return sorted(agreeing.index[agreeing < VOTES_TO_DOUBT])
