"""Exact average linkage with cannot-link constraints: of a matrix, of vectors and of a graph.

Each function labels every item with the position of one item of its cluster.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

MAX_MATRIX = 4_000
"""More vectors than this are clustered without a matrix of all their distances."""
NEVER = 1e12
"""The distance of a cannot-link pair. No average over real distances dilutes it enough."""
SHORTLIST, LONGEST_LIST = 128, 512
"""The nearest clusters that each one remembers, to shorten searches: at first, and after merges."""


def link_matrix(
    distances: np.ndarray, threshold: float, apart: sparse.csr_array | None = None
) -> np.ndarray:
    """Items whose pair is set in the symmetric matrix `apart` never share a cluster."""
    if len(distances) < 2:
        return np.arange(len(distances))
    condensed = squareform(distances, checks=False).astype(float).clip(0)
    if apart is not None:
        condensed[squareform(apart.astype(bool).toarray(), checks=False)] = NEVER
    labels = fcluster(linkage(condensed, "average"), threshold, "distance")
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first[inverse]


def link_vectors(
    vectors: np.ndarray, threshold: float, apart: sparse.csr_array | None = None
) -> np.ndarray:
    """As `link_matrix`, for a distance of one minus the dot product, in linear memory."""
    if len(vectors) <= MAX_MATRIX:
        return link_matrix(1 - vectors @ vectors.T, threshold, apart)
    # The nearest-neighbour chain algorithm: follow neighbours until two choose each other.
    clusters = _Clusters(vectors, apart)
    for start in range(len(vectors)):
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
                # No later merge can come within the threshold: an average is at least its minimum.
                clusters.is_open[chain.pop()[0]] = False
    return clusters.label


def link_graph(count: int, first: np.ndarray, second: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Merges clusters while the mean score of the edges between them is positive.

    A score of minus infinity is a cannot-link constraint. Each round merges all the pairs of
    clusters that are each other's best, which gives the same result as one merge at a time.
    """
    labels = np.arange(count)
    # One complex matrix adds up the edges' scores and their number together.
    values = scores.astype(np.complex64) + 1j
    while len(values):
        ends = np.minimum(first, second), np.maximum(first, second)
        edges = sparse.csr_array((values, ends), (count, count)).tocoo()
        first, second, values = edges.row, edges.col, edges.data
        # Equal scores would allow one merge a round, so the pair's numbers break ties.
        means = values.real / values.imag + 1e-9 * ((first * 0.618034 + second * 0.414214) % 1)
        best = np.zeros(count)
        for end in (first, second):
            np.maximum.at(best, end, means)
        is_mutual = (means > 0) & (means == best[first]) & (means == best[second])
        merged = np.arange(count)
        merged[second[is_mutual]] = first[is_mutual]
        is_open = (best[first] > 0) & (best[second] > 0) & ~is_mutual
        labels, first, second = merged[labels], merged[first[is_open]], merged[second[is_open]]
        values = values[is_open]
    return labels


class _Clusters:
    """Clusters of vectors, whose mean distance is one minus the dot product of their means."""

    def __init__(self, vectors: np.ndarray, apart: sparse.csr_array | None) -> None:
        count = len(vectors)
        self.means = vectors.copy()
        self.row_of, self.cluster_of_row = np.arange(count), np.arange(count)
        # No cluster outside a cluster's shortlist is nearer to it than its `bound`.
        self.shortlists = [np.empty(0, int)] * count
        self.bound = np.full(count, -np.inf)
        self.label = np.arange(count)
        self.is_open = np.ones(count, bool)
        self.members = [np.array([index]) for index in range(count)]
        apart = sparse.csr_array((count, count)) if apart is None else apart
        self.forbidden = np.split(apart.indices, apart.indptr[1:-1])

    def nearest(self, cluster: int, within: float) -> tuple[int, float]:
        """The nearest cluster that it may join. A distance over `within` means there is none."""
        allowed = self.is_open.copy()
        allowed[self.label[self.forbidden[cluster]]] = allowed[cluster] = False
        mean = self.means[self.row_of[cluster]]
        if self.bound[cluster] > -np.inf and len(self.shortlists[cluster]) <= LONGEST_LIST:
            listed = self.label[self.shortlists[cluster]]
            listed = listed[allowed[listed]]
            distances = 1 - self.means[self.row_of[listed]] @ mean
            least = float(distances.min(initial=np.inf))
            if min(least, within) < self.bound[cluster]:
                return (int(listed[distances.argmin()]) if len(listed) else cluster), least
        others = self.cluster_of_row
        distances = np.where(allowed[others], 1 - self.means @ mean, np.inf)
        if len(others) > LONGEST_LIST:
            order = np.argpartition(distances, SHORTLIST)
            self.shortlists[cluster] = others[order[:SHORTLIST]]
            self.bound[cluster] = distances[order[SHORTLIST]]
        return int(others[distances.argmin()]), float(distances.min())

    def join(self, one: int, other: int) -> None:
        kept, gone = sorted((one, other))
        moved = self.members[gone]
        self.members[kept] = np.concatenate([self.members[kept], moved])
        share = len(moved) / len(self.members[kept])
        self._join_means(kept, gone, share)
        bounds = float(self.bound[kept]), float(self.bound[gone])
        self.bound[kept] = -np.inf
        if min(bounds) > -np.inf:
            self.bound[kept] = (1 - share) * bounds[0] + share * bounds[1]
            self.shortlists[kept] = np.union1d(
                self.label[self.shortlists[kept]], self.label[self.shortlists[gone]]
            )
        self.forbidden[kept] = np.concatenate([self.forbidden[kept], self.forbidden[gone]])
        self.members[gone] = self.forbidden[gone] = self.shortlists[gone] = np.empty(0, int)
        self.label[moved] = kept
        self.is_open[gone] = False

    def _join_means(self, kept: int, gone: int, share: float) -> None:
        row, free = self.row_of[kept], self.row_of[gone]
        self.means[row] += (self.means[free] - self.means[row]) * share
        # The last row fills the gap, so that every merge shortens later searches.
        self.means[free], self.cluster_of_row[free] = self.means[-1], self.cluster_of_row[-1]
        self.row_of[self.cluster_of_row[free]] = free
        self.means, self.cluster_of_row = self.means[:-1], self.cluster_of_row[:-1]
