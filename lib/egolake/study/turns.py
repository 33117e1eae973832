"""Which way up a card's photos lie, where nothing records it. A sample of their faces votes."""

from collections import Counter
from collections.abc import Callable, Mapping

import pandas as pd

from egolake.study.cameras.roles import card_of

UPRIGHT, NO_VOTE = 1, 0
FIRST_LOOK, LONGEST_LOOK = 96, 300
"""Photos that are tried before a card passes as it lies, and at most once a vote is against."""
DAILY_SHARE = 0.04
"""Of each day's photos, tried in case the camera was put on differently."""
UNANIMOUS_VOTES, CONTESTED_VOTES, VOTES_TO_TURN, VOTES_TO_DOUBT = 6, 16, 3, 2
SHORTEST_STRETCH = 10


class Turns:
    """`look` opens a path and gives its vote; `known` has earlier runs' votes, by content."""

    def __init__(self, look: Callable[[str], int] | None, known: Mapping[str, int]) -> None:
        self._look, self._known = look, known
        self.votes: dict[str, int] = {}

    def orientations(self, photos: pd.DataFrame) -> pd.Series:
        found = pd.Series(UPRIGHT, photos.index)
        photos = photos.sort_values("taken_at", kind="stable")
        for _, card in photos.groupby([photos.path.map(card_of), "camera"]):
            votes = self._poll(card, UPRIGHT, FIRST_LOOK)
            is_doubted = votes.total() - votes[UPRIGHT] >= VOTES_TO_DOUBT
            for _, day in card.groupby("day"):
                least = FIRST_LOOK if is_doubted else len(day) * DAILY_SHARE
                found[day.index] = self._settled(day, _winner(votes, UPRIGHT), least)
        return found

    def _settled(self, photos: pd.DataFrame, usual: int, least: float) -> list[int]:
        """One orientation, unless the votes are split: then each half of the time has its own."""
        votes = self._poll(photos, usual, least)
        winner, half = _winner(votes, usual), len(photos) // 2
        if votes.total() - votes[winner] < VOTES_TO_DOUBT or half < SHORTEST_STRETCH:
            return [winner] * len(photos)
        halves = photos.iloc[:half], photos.iloc[half:]
        return [code for each in halves for code in self._settled(each, winner, FIRST_LOOK)]

    def _poll(self, photos: pd.DataFrame, usual: int, least: float) -> Counter[int]:
        """In order of digest, which is a random sample that later uploads change little."""
        votes = Counter[int]()
        sample = sorted(dict(zip(photos.content_id, photos.path, strict=True)).items())
        for tried, (content_id, path) in enumerate(sample[:LONGEST_LOOK]):
            is_settled = tried >= least or votes.total() >= UNANIMOUS_VOTES
            if votes.total() >= CONTESTED_VOTES or (is_settled and votes.keys() <= {usual}):
                break
            if vote := self._vote(content_id, path):
                votes[vote] += 1
        return votes

    def _vote(self, content_id: str, path: str) -> int:
        if content_id in self._known:
            self.votes[content_id] = int(self._known[content_id])
        elif self._look and content_id not in self.votes:
            self.votes[content_id] = self._look(path)
        return self.votes.get(content_id, NO_VOTE)


def _winner(votes: Counter[int], usual: int) -> int:
    [(leader, count)] = votes.most_common(1) or [(usual, 0)]
    return leader if count >= (VOTES_TO_DOUBT if leader == UPRIGHT else VOTES_TO_TURN) else usual
