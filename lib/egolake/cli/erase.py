"""Withdraw a participant: remove them from every table and its history, for good."""

import argparse

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.erasure import erase
from egolake.lake.store import Lake
from egolake.nightly.catalogue import TASKS
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("participant", metavar="PARTICIPANT", help="the name of their folder")
    parser.add_argument("--yes", action="store_true", help="confirm; an erasure cannot be undone")


def run(args: argparse.Namespace, settings: Settings) -> int:
    lake, participant_id = Lake.open(args.lake), args.participant
    with lake.lock():
        if not _is_known(lake, participant_id):
            raise EgolakeError(f"The lake has no participant {participant_id}; nothing was erased.")
        if not args.yes:
            raise EgolakeError(f"Erasing {participant_id} cannot be undone; add --yes to do it.")
        removed = erase(lake, participant_id)
    lines = [
        f"Erased participant {participant_id} from {lake.root} and recorded the withdrawal.",
        f"Removed {sum(removed.values()):,} stored files, of every version of {len(removed)} "
        "tables, and all working copies for training and review.",
        "Checked storage afterwards: none of their rows is left.",
        "Their folder will not be read again.",
        "What remains:",
        "- Their id, in the record of withdrawals and in the tables' logs, which also keep the "
        "dates of their days and the sizes of the removed files.",
        f"- Models trained or tested on them: {_models(lake, settings, participant_id)}.",
        f"- Their source photos, which egolake never touches: {_photos(lake, participant_id)}.",
        *(
            f"- The {output['kind']} written to {output['folder']} on {output['written_at'][:10]}: "
            "delete it or write it again."
            for output in lake.outputs()
        ),
        "- Any backup or copy of the lake.",
    ]
    print("\n".join(lines))
    return 0


def _is_known(lake: Lake, participant_id: str) -> bool:
    """A mistyped id must not get a receipt while the participant's rows stay."""
    if participant_id in {*lake.participants(), *lake.withdrawn(), *lake.receipts.load()}:
        return True
    if not lake.has_run():
        return False
    root = locate(lake.photos_root)
    return root.is_dir() and participant_id in {folder.name for folder in root.iterdir()}


def _photos(lake: Lake, participant_id: str) -> str:
    return f"{lake.photos_root}/{participant_id}" if lake.has_run() else "the photo folder"


def _models(lake: Lake, settings: Settings, participant_id: str) -> str:
    try:
        registry = Registry.of(lake.root, settings)
        versions = [version for task in TASKS for version in registry.versions(task)]
    except EgolakeError as error:
        return f"not known ({error})"
    names = [
        f"{v.task} version {v.version}"
        for v in versions
        if participant_id in v.participants + v.held_out
    ]
    return ", ".join(names) or "none"
