import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from egolake.core.errors import EgolakeError
from egolake.core.runs import groups_of
from egolake.social.people import clustering
from egolake.social.people.clustering import link_graph, link_matrix, link_vectors
from egolake.social.people.dissimilarity import PAPER_MAX_SETS, median_gaps


@pytest.fixture(autouse=True)
def without_a_matrix(monkeypatch):
    """With a matrix, `link_vectors` is the SciPy code that these tests compare it with."""
    monkeypatch.setattr(clustering, "MAX_MATRIX", 0)


def face_sets(seed, count, people=6):
    """People who overlap, so that the order of the joins matters."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(people, 8))
    sets = [
        centres[random.integers(people)] + random.normal(0, 0.6, (random.integers(1, 5), 8))
        for _ in range(count)
    ]
    return [(s / np.linalg.norm(s, axis=1, keepdims=True)).astype(np.float32) for s in sets]


def means_of(sets):
    return np.array([faces.mean(axis=0) for faces in sets])


def partition(labels):
    return sorted(group.tolist() for group in groups_of(np.asarray(labels)))


def by_scipy(sets, measure, threshold):
    distances = [measure(one, other) for one, other in combinations(sets, 2)]
    return partition(fcluster(linkage(distances, "average"), threshold, "distance"))


def mean_distance(one, other):
    return np.mean(1 - one @ other.T)


def median_gap(one, other):
    def one_sided(reference, target):
        across = np.median(1 - reference @ target.T)
        if len(reference) == 1:
            return max(across - 0.05, 0)
        return abs(across - np.median([1 - a @ b for a, b in combinations(reference, 2)]))

    return (one_sided(one, other) + one_sided(other, one)) / 2


@pytest.mark.parametrize("seed", range(8))
def test_linkage_equals_scipys(seed):
    sets = face_sets(seed, 150, people=2 + 3 * seed)
    means, threshold = means_of(sets), (0.3, 0.6)[seed % 2]
    expected = by_scipy(sets, mean_distance, threshold)
    assert 1 < len(expected) < 140
    assert partition(link_vectors(means, threshold)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_dissimilarity_equals_scipys_linkage_of_its_formula(seed):
    sets = face_sets(seed, 40)
    assert partition(link_matrix(median_gaps(sets, 0.05), 0.3)) == by_scipy(sets, median_gap, 0.3)


@pytest.mark.parametrize("seed", range(5))
def test_constraints_equal_scipys_linkage_with_those_pairs_far_apart(seed):
    means = means_of(face_sets(seed, 80, people=3))
    pairs = {tuple(sorted(pair)) for pair in np.random.default_rng(seed).integers(80, size=(25, 2))}

    def measure(one, other):
        return 1e9 if (one, other) in pairs else 1 - means[one] @ means[other]

    apart = sparse.csr_array((np.ones(len(pairs)), np.transpose(list(pairs))), (80, 80))
    apart = (apart + apart.T).tocsr()
    for labels in (link_vectors(means, 0.5, apart), link_matrix(1 - means @ means.T, 0.5, apart)):
        assert partition(labels) == by_scipy(range(80), measure, 0.5)
        assert partition(labels) != partition(link_vectors(means, 0.5))


def test_identical_face_sets_are_one_cluster():
    means = np.repeat(means_of(face_sets(0, 1)), 50, axis=0)
    assert not link_vectors(means, 0.9).any()


def test_no_matrix_of_all_pairs_is_made():
    means = means_of(face_sets(0, 2_000, people=100))
    tracemalloc.start()
    link_vectors(means, 0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(means) ** 2


def test_the_papers_dissimilarity_refuses_more_sets_than_its_limit():
    with pytest.raises(EgolakeError, match="to mean"):
        median_gaps(face_sets(0, 1) * (PAPER_MAX_SETS + 1), 0.05)


@pytest.mark.parametrize("people", [2, 300])
def test_linkage_equals_scipys_where_searches_are_shortened_by_lists(people):
    means = means_of(face_sets(people, 1_500, people))
    distances = (1 - means @ means.T)[np.triu_indices(len(means), 1)]
    expected = partition(fcluster(linkage(distances, "average"), 0.35, "distance"))
    assert partition(link_vectors(means, 0.35)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_linkage_of_a_complete_graph_equals_scipys(seed):
    means = means_of(face_sets(seed, 80))
    first, second = np.triu_indices(80, 1)
    distances = (1 - means @ means.T)[first, second]
    is_forbidden = np.random.default_rng(seed).random(len(first)) < 0.02
    expected = fcluster(linkage(np.where(is_forbidden, 1e9, distances), "average"), 0.5, "distance")
    scores = np.where(is_forbidden, -np.inf, 0.5 - distances)
    assert 1 < expected.max() < 70
    assert partition(link_graph(80, first, second, scores)) == partition(expected)
