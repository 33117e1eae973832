"""Which photos the image-text model sees, on worked days of a photo every 30 seconds."""

import numpy as np
import pytest

from egolake.vision.context.sampling import interpolate, sample

N_PHOTOS = 240
STREET, CAFE = np.eye(2)


def walk():
    """Every photo has a new scene and no face, and shows a street."""
    scenes = np.random.default_rng(0).normal(size=(N_PHOTOS, 4096))
    subjects = np.tile(STREET, (N_PHOTOS, 1))
    return 30.0 * np.arange(N_PHOTOS), scenes, np.zeros(N_PHOTOS, bool), subjects


def embedded(seconds, scenes, has_faces, subjects, part=0, parts=1):
    return sorted(sample(seconds, scenes, has_faces, lambda at: subjects[at], part, parts))


def test_a_walk_along_streets_gets_one_embedding_in_eight_minutes():
    assert embedded(*walk()) == [*range(0, N_PHOTOS, 16), 236]


def test_a_change_of_subject_is_narrowed_down_to_two_minutes():
    *day, subjects = walk()
    subjects[103:] = CAFE
    assert {100, 104} <= set(embedded(*day, subjects))


def test_the_first_face_in_a_while_is_embedded():
    seconds, scenes, has_faces, subjects = walk()
    has_faces[70] = True
    assert 70 in embedded(seconds, scenes, has_faces, subjects)


def test_photos_beside_a_gap_are_embedded_on_both_sides():
    seconds, *day = walk()
    seconds[70:] += 3600
    assert {68, 70} <= set(embedded(seconds, *day))


@pytest.mark.parametrize("parts", [2, 5, 40])
def test_the_parts_together_give_the_whole_sample(parts):
    seconds, scenes, _, subjects = walk()
    random = np.random.default_rng(parts)
    subjects[random.random(N_PHOTOS) < 0.2] = CAFE
    day = seconds, scenes, random.random(N_PHOTOS) < 0.05, subjects
    shares = [at for part in range(parts) for at in embedded(*day, part, parts)]
    assert shares == embedded(*day)


def test_a_photo_takes_the_embedding_of_the_neighbour_that_it_resembles():
    scenes = [STREET, CAFE, STREET, CAFE]
    mixed = interpolate(np.eye(2), np.array([0, 3]), 30.0 * np.arange(4), scenes)
    assert mixed == pytest.approx(np.array(scenes), abs=0.001)
