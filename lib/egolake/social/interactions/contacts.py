"""From sightings of people to interactions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from egolake.core.runs import groups_of, split_at_gaps

VOTE_SECONDS = 150
"""A sighting goes with the majority this near it, since a fast camera's windows are brief."""

Span = tuple[float, float]


@dataclass(frozen=True)
class Rules:
    absence_seconds: float
    handover_seconds: float
    min_sightings: int
    min_seconds: float

    def is_contact(self, seconds: np.ndarray) -> bool:
        """Whether these sightings are more than a passer-by's."""
        return len(seconds) >= self.min_sightings and np.ptp(seconds) >= self.min_seconds


def find_interactions(
    seconds: np.ndarray, people: np.ndarray, is_interacting: np.ndarray, rules: Rules
) -> list[np.ndarray]:
    """Positions of each interaction's sightings, among one wear period's in order of time."""
    stays = [
        person[run]
        for person in groups_of(people)
        for run in split_at_gaps(seconds[person], rules.absence_seconds)
    ]
    is_engaged = np.zeros(len(seconds), bool)
    contacts = []
    for stay in stays:
        engaged = stay[_vote(seconds[stay], is_interacting[stay])]
        is_engaged[engaged] = True
        # Someone who stays in view may look away for longer than they may be absent.
        parts = (engaged[run] for run in split_at_gaps(seconds[engaged], 2 * rules.absence_seconds))
        contacts += [part for part in parts if rules.is_contact(seconds[part])]

    spans = _spans(contacts, seconds, rules)
    in_contact = np.zeros(len(seconds), bool)
    for contact in contacts:
        in_contact[contact] = True
    for stay in stays:
        for spell in _company(seconds[stay], is_interacting[stay], in_contact[stay], spans, rules):
            is_engaged[stay[spell]] = True
            contacts.append(stay[spell])

    interactions = []
    for start, end in _spans(contacts, seconds, rules):
        inside = np.arange(np.searchsorted(seconds, start), np.searchsorted(seconds, end, "right"))
        inside = inside[is_engaged[inside]]
        by_person = (inside[person] for person in groups_of(people[inside]))
        members = [own for own in by_person if rules.is_contact(seconds[own])]
        interactions.append(np.sort(np.concatenate(members)))
    return interactions


def _company(
    seconds: np.ndarray,
    is_interacting: np.ndarray,
    in_contact: np.ndarray,
    spans: list[Span],
    rules: Rules,
) -> Iterator[np.ndarray]:
    """The spells in which one person is company, like a host who greets and goes on cooking.

    They turn to the wearer too briefly for a contact of their own, then stay in view into a
    conversation with others.
    """
    if not is_interacting.any() or not rules.is_contact(seconds):
        return
    for start, end in spans:
        near = np.flatnonzero((seconds >= start - rules.absence_seconds) & (seconds <= end))
        if is_interacting[near].any() and not in_contact[near].any():
            spell = near[is_interacting[near].argmax() :]
            if seconds[spell[-1]] >= start and rules.is_contact(seconds[spell]):
                yield spell


def _vote(seconds: np.ndarray, is_interacting: np.ndarray) -> np.ndarray:
    first = np.searchsorted(seconds, seconds - VOTE_SECONDS)
    after = np.searchsorted(seconds, seconds + VOTE_SECONDS, "right")
    votes = np.concatenate([[0], np.cumsum(is_interacting)])
    return 2 * (votes[after] - votes[first]) >= after - first


def _spans(contacts: list[np.ndarray], seconds: np.ndarray, rules: Rules) -> list[Span]:
    """The times that the contacts cover, joined where one follows on another."""
    joined: list[Span] = []
    for start, end in sorted((seconds[own[0]], seconds[own[-1]]) for own in contacts):
        if joined and start - joined[-1][1] <= rules.handover_seconds:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
