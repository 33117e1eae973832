"""Divides participants, never windows, between training and testing."""

from collections.abc import Collection, Iterator, Sequence

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.training.examples import Dataset
from egolake.training.registry.versions import ModelVersion

FEWEST_MINORITY_EXAMPLES = 10
"""The test set should have this many examples that are not of its commonest class."""


def already_held_out(
    data: Dataset, versions: Sequence[ModelVersion], named: Collection[str] = ()
) -> tuple[str, ...]:
    """The participants whom the user names, and those whom earlier versions held out."""
    present = set(data.participants)
    if unknown := set(named) - present:
        raise EgolakeError(f"{min(unknown)} cannot be held out: they have no labelled examples.")
    return tuple(sorted(present & {p for one in versions for p in one.held_out} | set(named)))


def choose_held_out(
    data: Dataset, versions: Sequence[ModelVersion], champion: ModelVersion | None, share: float
) -> tuple[str, ...]:
    """The participants already held out, and enough others whom no version was trained on."""
    present, held = set(data.participants), set(already_held_out(data, versions))
    unseen = present - {p for version in versions for p in version.participants}
    if not held and not unseen:
        unseen = present - set(champion.participants if champion else ())
    # The order depends on neither the seed nor the scores, so nobody can pick a lucky split.
    candidates = sorted(unseen - held, key=digest)
    for participant_id in candidates:
        counts = data.only(held).label_counts
        n_minority = counts.total() - max(counts.values(), default=0)
        if len(held) >= round(share * len(present)) and n_minority >= FEWEST_MINORITY_EXAMPLES:
            break
        if _leaves_enough(data, held | {participant_id}):
            held.add(participant_id)
    if not held and candidates:
        held = {min(candidates, key=lambda p: data.only([p]).n_labels)}
    if not held:
        raise EgolakeError(
            "The champion was trained on every one of these participants, so none is left to "
            "test on; add labels for another."
        )
    return tuple(sorted(held))


def folds(data: Dataset, count: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Cross-validation folds, as training and test sets. There is at most one per participant."""
    order = sorted(data.participants, key=digest)
    count = min(count, len(order))
    for fold in range(count):
        yield data.without(order[fold::count]), data.only(order[fold::count])


def trainable_folds(data: Dataset, count: int, purpose: str) -> list[tuple[Dataset, Dataset]]:
    """The `folds`. Raises unless a model can be trained on each."""
    require_participants(data, purpose)
    splits = list(folds(data, count))
    for train, _ in splits:
        require_classes(train, "The training participants of one fold")
    return splits


def require_participants(data: Dataset, purpose: str) -> None:
    if len(data.participants) < 2:
        raise EgolakeError(
            f"Too few participants: {purpose} needs labelled examples of at least two, to test "
            f"on people it did not learn from, and has {len(data.participants)}."
        )


def require_classes(data: Dataset, whose: str) -> None:
    if len(labels := data.label_counts) < 2:
        found = f"one class only ({next(iter(labels))})" if labels else "no examples"
        raise EgolakeError(f"{whose} have {found}; label examples of another class.")


def _leaves_enough(data: Dataset, held: set[str]) -> bool:
    """Whether half of the examples, and every class, remain for training."""
    rest = data.without(held)
    return 2 * rest.n_labels >= data.n_labels and set(rest.label_counts) == set(data.label_counts)
