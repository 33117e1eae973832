"""Exact average linkage, with pairs that must stay apart, in memory linear in the face-sets."""

from collections.abc import Iterable, Sequence

import numpy as np

from egolake.social.people.dissimilarity import Dissimilarity
from egolake.social.people.neighbours import Neighbours

SHORTLIST, LONGEST_LIST = 128, 512


def cluster(
    dissimilarity: Dissimilarity,
    threshold: float,
    apart: Iterable[tuple[Sequence[int], Sequence[int]]] = (),
    neighbours: Neighbours | None = None,
) -> np.ndarray:
    """Labels each face-set with the first set of its cluster. Uses up `dissimilarity`.

    No set on one side of a pair in `apart` joins a set on its other side. `neighbours` only
    saves time. Follows a chain of nearest neighbours until two clusters choose each other.
    """
    clusters = _Clusters(dissimilarity, apart, neighbours)
    for start in range(len(dissimilarity)):
        chain: list[tuple[int, float]] = []
        while chain or clusters.is_open[start]:
            chain = chain or [(start, np.inf)]
            last, reached_at = chain[-1]
            nearest, distance = clusters.nearest(last, min(threshold, reached_at))
            # Rounding can make a pair look closer from one side, which must not start a loop.
            if distance <= threshold and distance < reached_at and nearest not in dict(chain):
                chain.append((nearest, distance))
            elif len(chain) > 1:
                clusters.join(chain.pop()[0], chain.pop()[0])
            else:
                # A cluster with nothing near stays so: an average is never below its parts.
                clusters.is_open[chain.pop()[0]] = False
    return clusters.label


class _Clusters:
    def __init__(
        self,
        dissimilarity: Dissimilarity,
        apart: Iterable[tuple[Sequence[int], Sequence[int]]],
        neighbours: Neighbours | None,
    ) -> None:
        count = len(dissimilarity)
        self.dissimilarity = dissimilarity
        # No cluster outside a cluster's list is nearer to it than its `beyond`.
        self.lists = list(neighbours.nearest if neighbours else np.empty((count, 0), int))
        self.beyond = neighbours.beyond.copy() if neighbours else np.full(count, -np.inf)
        self.label = np.arange(count)
        self.is_open = np.ones(count, bool)
        self.members = [np.array([index]) for index in range(count)]
        rivals: list[set[int]] = [set() for _ in range(count)]
        for these, those in apart:
            for index in these:
                rivals[index].update(those)
            for index in those:
                rivals[index].update(these)
        self.rivals = [np.fromiter(indices, int) for indices in rivals]

    def nearest(self, cluster: int, within: float) -> tuple[int, float]:
        """The nearest cluster that it may join; any answer past `within` means there is none."""
        allowed = self.is_open.copy()
        allowed[self.label[self.rivals[cluster]]] = allowed[cluster] = False
        if self.beyond[cluster] > -np.inf and len(self.lists[cluster]) <= LONGEST_LIST:
            listed = self.label[self.lists[cluster]]
            listed = listed[allowed[listed]]
            distances = self.dissimilarity.between(cluster, listed)
            least = float(distances.min(initial=np.inf))
            if min(least, within) < self.beyond[cluster]:
                return (int(listed[distances.argmin()]) if len(listed) else cluster), least
        others, distances = self.dissimilarity.to_all(cluster)
        distances = np.where(allowed[others], distances, np.inf)
        if len(others) > LONGEST_LIST:
            order = np.argpartition(distances, SHORTLIST)
            self.lists[cluster] = others[order[:SHORTLIST]]
            self.beyond[cluster] = distances[order[SHORTLIST]]
        return int(others[distances.argmin()]), float(distances.min())

    def join(self, one: int, other: int) -> None:
        kept, gone = sorted((one, other))
        moved = self.members[gone]
        self.members[kept] = np.concatenate([self.members[kept], moved])
        share = len(moved) / len(self.members[kept])
        self.dissimilarity.join(kept, gone, share)
        bounds = float(self.beyond[kept]), float(self.beyond[gone])
        self.beyond[kept] = -np.inf
        if min(bounds) > -np.inf:
            self.beyond[kept] = (1 - share) * bounds[0] + share * bounds[1]
            self.lists[kept] = np.union1d(
                self.label[self.lists[kept]], self.label[self.lists[gone]]
            )
        self.rivals[kept] = np.concatenate([self.rivals[kept], self.rivals[gone]])
        self.members[gone] = self.rivals[gone] = self.lists[gone] = np.empty(0, int)
        self.label[moved] = kept
        self.is_open[gone] = False
