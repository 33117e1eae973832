"""Tracks faces through a day, by the papers' bag of tracklets.

A tracklet is a seed face with its best match in each nearby photo. Tracklets that agree are merged
into a bag. Bags of unclear faces are then merged into others or dropped, and the rest are tracks.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from egolake.core.boxes import BOX
from egolake.core.runs import groups_of, seconds_of, split_at_gaps
from egolake.social.series.windows import MOVE_RATIO

SEARCHED_PHOTOS = 20
"""The number of photos with faces that are searched on either side, to keep the work linear."""
POSITION_COST = 0.15
"""The cost of a change of position, as a share of the threshold. It separates look-alikes."""
MERGE_FACTOR = 1.25
"""Multiplies the threshold for a bag that fills the gaps of another."""
SALVAGE_FACTOR = 1.5
"""Multiplies the threshold for faces that would otherwise be dropped."""
NEARBY_SECONDS, ISOLATED_SECONDS = 240, 120
"""Bags within the first time are compared. A face beyond the second from its bag is isolated."""
MIN_CONFIDENCE = 0.6
"""The least sum of a track's detector scores: one confident face, or two doubtful ones."""
CLEAR_CONFIDENCE, CLEAR_YAW = 0.7, 60


def is_clear(faces: pd.DataFrame) -> np.ndarray:
    """Profiles and half-hidden faces look more like each other than like their owners."""
    confidence, yaw = faces["confidence"].to_numpy(), faces["yaw"].to_numpy()
    return (confidence >= CLEAR_CONFIDENCE) & (np.abs(yaw) <= CLEAR_YAW)


def has_enough_clear_faces(are_clear: np.ndarray) -> bool:
    """Whether a bag has enough clear faces to show who it is."""
    return 3 * int(are_clear.sum()) >= len(are_clear)


class Sightings:
    """A day's faces in order of time, as arrays. `faces` has the number of each one's `photo`."""

    def __init__(self, faces: pd.DataFrame) -> None:
        self.photo_of, self.seconds = faces["photo"].to_numpy(), seconds_of(faces["taken_at"])
        self.embeddings = np.stack(faces["embedding"].tolist())
        self.boxes = faces[BOX].to_numpy(float)
        self.confidence, self.is_clear = faces["confidence"].to_numpy(), is_clear(faces)


def find_tracks(faces: Sightings, threshold: float, absence_seconds: float) -> list[np.ndarray]:
    """Positions of each track's faces. No track has two faces of one photo."""
    bags = _Bags(faces)
    for seed, match in _tracklets(faces, threshold, absence_seconds):
        one, other = bags.bag_of[seed], bags.bag_of[match]
        if bags.never_together(one, other) and bags.distance(one, other) <= threshold:
            bags.merge(one, other)
    is_dropped = _merge_or_drop_fragments(bags, faces, threshold)
    left = (bag[~is_dropped[bag]] for bag in groups_of(bags.bag_of))
    kept = [_without_isolated_faces(bag, faces) for bag in left if len(bag)]
    tracks = (
        bag[run] for bag in kept for run in split_at_gaps(faces.seconds[bag], absence_seconds)
    )
    return [track for track in tracks if faces.confidence[track].sum() >= MIN_CONFIDENCE]


class _Bags:
    """A partition of the faces into bags. A bag's number is the position of one of its faces."""

    def __init__(self, faces: Sightings) -> None:
        self.faces = faces
        self.bag_of = np.arange(len(faces.photo_of))
        self.members = [[face] for face in range(len(faces.photo_of))]
        self.photos = [{photo} for photo in faces.photo_of.tolist()]
        self.sums = faces.embeddings.copy()

    def never_together(self, one: int, other: int) -> bool:
        return one != other and self.photos[one].isdisjoint(self.photos[other])

    def distance(self, one: int, other: int) -> float:
        pairs = len(self.members[one]) * len(self.members[other])
        return 1 - float(self.sums[one] @ self.sums[other]) / pairs

    def duplicates_of(self, bag: int, host: int) -> list[int]:
        """The bag's faces that may be the host's: of similar size, fewer, and seldom seen with it.

        One shared photo proves nothing, since anyone's blurred face can end up in such a bag.
        """
        alike = self._of_similar_size(host, self.members[bag])
        shared = len(self.photos[host].intersection(self.faces.photo_of[alike].tolist()))
        return alike if len(alike) < len(self.members[host]) and shared <= 1 else []

    def merge(self, one: int, other: int) -> None:
        small, large = sorted((one, other), key=lambda bag: len(self.members[bag]))
        self.bag_of[self.members[small]] = large
        self.members[large] += self.members[small]
        self.photos[large] |= self.photos[small]
        self.sums[large] += self.sums[small]
        self.members[small], self.photos[small] = [], set()

    def reassign_faces(self, bag: int, others: np.ndarray, threshold: float) -> bool:
        """Gives each face to a matching bag that lacks its photo, if there is one for every face.

        When two look-alikes are mixed up, the leftover faces would otherwise be a third person.
        """
        alike = [other for other in others if self.distance(bag, other) <= threshold]
        alike.sort(key=lambda other: self.distance(bag, other))
        members, photos = self.members[bag], self.faces.photo_of[self.members[bag]].tolist()
        free = [[other for other in alike if photo not in self.photos[other]] for photo in photos]
        if not all(free):
            return False
        for face, (other, *_) in zip(members, free, strict=True):
            self._add(face, other)
        return True

    def salvage(self, faces: list[int], others: np.ndarray, threshold: float) -> list[int]:
        """Gives each face to the bag that it is most like, where it fits. Returns those left."""
        means = np.array([self.sums[other] / len(self.members[other]) for other in others])
        left = []
        for face in faces:
            distances = 1 - means @ self.faces.embeddings[face]
            other = others[distances.argmin()]
            is_free = self.faces.photo_of[face] not in self.photos[other]
            if is_free and distances.min() <= threshold and self._of_similar_size(other, [face]):
                self._add(face, other)
            else:
                left.append(face)
        return left

    def _add(self, face: int, bag: int) -> None:
        self.bag_of[face] = bag
        self.members[bag].append(face)
        self.photos[bag].add(int(self.faces.photo_of[face]))
        self.sums[bag] += self.faces.embeddings[face]

    def _of_similar_size(self, bag: int, faces: list[int]) -> list[int]:
        heights = self.faces.boxes[:, 3]
        usual = np.median(heights[self.members[bag]])
        return [face for face in faces if usual / MOVE_RATIO < heights[face] < usual * MOVE_RATIO]


def _tracklets(faces: Sightings, threshold: float, absence_seconds: float) -> Iterator[list[int]]:
    """Each face as a seed, paired with its best match in each later photo.

    The pairs whose two tracklets agree most come first.
    """
    photo_of, pairs = faces.photo_of, _similar_pairs(faces, threshold, absence_seconds)
    if not len(pairs):
        return

    def best(own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.unique(own * np.int64(photo_of[-1] + 1) + photo_of[others], return_index=True)[1]

    pairs = pairs[np.intersect1d(best(*pairs.T), best(*pairs.T[::-1]))]
    pairs = pairs[np.argsort(-_agreement(len(photo_of), *pairs.T), kind="stable")]
    for at in range(0, len(pairs), 10_000):  # As one list, millions would take gigabytes.
        yield from pairs[at : at + 10_000].tolist()


def _similar_pairs(faces: Sightings, threshold: float, absence_seconds: float) -> np.ndarray:
    """Pairs of a face and a later one that may show the same person, the most alike first."""
    starts = np.flatnonzero(np.diff(faces.photo_of, prepend=-1, append=-1))
    in_time = np.searchsorted(faces.seconds, faces.seconds + absence_seconds, "right")
    pairs, costs = [], []
    for photo in range(len(starts) - 1):
        first, after = starts[photo : photo + 2]
        last = min(starts[min(photo + 1 + SEARCHED_PHOTOS, len(starts) - 1)], in_time[first])
        distances = 1 - faces.embeddings[first:after] @ faces.embeddings[after:last].T
        rows, columns = np.nonzero(distances <= threshold)
        seeds, matches, cost = rows + first, columns + after, distances[rows, columns]
        moves = np.abs(faces.boxes[seeds, :2] - faces.boxes[matches, :2]).sum(axis=1)
        cost += POSITION_COST * threshold * np.minimum(moves / faces.boxes[seeds, 3], 1)
        pairs.append(np.column_stack([seeds, matches]).astype(np.int32))
        costs.append(cost)
    return np.concatenate(pairs)[np.argsort(np.concatenate(costs), kind="stable")]


def _agreement(count: int, seeds: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """For each pair, the share of their two tracklets' faces that both hold."""
    later = sparse.csr_array((np.ones(len(seeds), np.float32), (seeds, matches)), (count, count))
    tracklets = later + later.T + sparse.eye_array(count, dtype=np.float32)
    shared = (tracklets @ tracklets)[seeds, matches]
    sizes = tracklets.sum(axis=1)
    return shared / (sizes[seeds] + sizes[matches] - shared)


def _merge_or_drop_fragments(bags: _Bags, faces: Sightings, threshold: float) -> np.ndarray:
    """Merges the bags that may be bad photos of another bag's person. Marks the faces to drop.

    A bag joins a fairly similar one that is near in time, if they never share a photo.
    Otherwise a mostly unclear bag loses the faces that duplicate another bag's.
    """
    # For each face of a bag that may take in others, when that bag starts and ends.
    host_spans = np.full((len(faces.photo_of), 2), np.nan)
    is_dropped = np.zeros(len(faces.photo_of), bool)
    pooled = [(bag, has_enough_clear_faces(faces.is_clear[bag])) for bag in groups_of(bags.bag_of)]
    for bag, is_reliable in sorted(pooled, key=lambda entry: (not entry[1], -len(entry[0]))):
        own = bags.bag_of[bag[0]]
        start, end = faces.seconds[bag[[0, -1]]]
        nearby_seconds = start - NEARBY_SECONDS, end + NEARBY_SECONDS
        near = slice(*np.searchsorted(faces.seconds, nearby_seconds))
        starts, ends = host_spans[near].T
        nearby = np.unique(bags.bag_of[near][~np.isnan(starts)])
        # Clear faces that merely follow another's are no evidence of being the same person.
        is_host = (starts < end) & (ends > start) if is_reliable else ~np.isnan(starts)
        around = np.unique(bags.bag_of[near][is_host])
        hosts = [host for host in around if bags.never_together(own, host)]
        distance, host = min(((bags.distance(own, h), h) for h in hosts), default=(np.inf, own))
        if distance <= MERGE_FACTOR * threshold:
            bags.merge(own, host)
        elif not bags.reassign_faces(own, nearby, threshold):
            if not is_reliable:
                doubtful = sorted({face for h in nearby for face in bags.duplicates_of(own, h)})
                is_dropped[bags.salvage(doubtful, nearby, SALVAGE_FACTOR * threshold)] = True
            if is_reliable and len(bag) > 1:
                host_spans[bag] = start, end
    return is_dropped


def _without_isolated_faces(bag: np.ndarray, faces: Sightings) -> np.ndarray:
    """One or two unclear faces, far in time from the rest, are too weak to prolong a track."""
    stays = [bag[run] for run in split_at_gaps(faces.seconds[bag], ISOLATED_SECONDS)]
    if has_enough_clear_faces(faces.is_clear[bag]):
        for end in (0, -1):
            if len(stays[end]) <= 2 and not faces.is_clear[stays[end]].any():
                del stays[end]
    return np.concatenate(stays)
