"""Withdraw a participant: remove them from every table and its history, for good."""

import argparse
import logging
from collections.abc import Collection

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake import temporary_files
from egolake.lake.erasure import Erased, erase, traces
from egolake.lake.failures import check_writable
from egolake.lake.removed_photos import RemovedPhotos
from egolake.lake.store import Lake
from egolake.nightly.checks import ownership
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.nightly.summary import count
from egolake.study.cameras.listing import list_folder
from egolake.training.registry.models import Registry

_SET_ASIDE = ("excluded", "outside_study", "rejected")

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "participants", nargs="+", metavar="PARTICIPANT", help="the name of their folder"
    )
    parser.add_argument("--yes", action="store_true", help="confirm; an erasure cannot be undone")


def run(args: argparse.Namespace, settings: Settings) -> int:
    lake, names = Lake.open(args.lake), list(dict.fromkeys(args.participants))
    with lake.lock():
        for name in names:
            if not _is_known(lake, name):
                raise EgolakeError(f"The lake has no participant {name}; nothing was erased.")
        if not args.yes:
            raise EgolakeError(f"Erasing {', '.join(names)} cannot be undone; add --yes to do it.")
        check_writable(lake.root)
        photos, former = _own_photos(lake, names), RemovedPhotos(lake.root)
        for name in names:
            if earlier := former.recognise(photos[name].index).keys() - names - lake.withdrawn():
                raise EgolakeError(
                    f"{name} has the photos that {min(earlier)} had, whose entries would remain, "
                    "so nothing was erased. If they are one person, name both."
                )
        for name in names:
            if len(photos[name]):
                former.remember(name, photos[name].index)
            lake.note_withdrawal(name)
        erased = {name: erase(lake, name) for name in names}
    print("\n\n".join(_receipt(lake, settings, name, erased[name]) for name in names))
    return 0


def _is_known(lake: Lake, name: str) -> bool:
    """A mistyped id must not get a receipt while the participant's rows stay."""
    if name in lake.withdrawn() or traces(lake, name):
        return True
    try:
        return name in list_folder(lake.photos_root)[0]
    except EgolakeError:
        return False


def _own_photos(lake: Lake, names: Collection[str]) -> dict[str, pd.Series]:
    """Stops if someone who stays has them too, since it is then unclear whose they are."""
    photos, aside, withdrawn = {}, {}, lake.withdrawn()
    for name in names:
        files = lake.read("files", name, ownership.COLUMNS)
        photos[name] = ownership.pictures(files, (*ownership.IN_USE, *_SET_ASIDE))
        aside[name] = photos[name].index.difference(ownership.pictures(files).index)
        try:
            if name not in withdrawn:
                unread = ownership.unread_pictures(lake.photos_root, name, files.path)
                photos[name] = unread.combine_first(photos[name]) if len(unread) else photos[name]
        except EgolakeError as error:
            log.warning(f"Photos of {name} that no run has seen will not be recognised. {error}")
    keys = {name: ownership.keys_of(own) for name, own in photos.items()}
    stored = TableFiles(lake).of("files")
    for name, others in ownership.shared_with_others(lake.root, stored, keys).items():
        for other in others.keys() - set(names):
            shared = ownership.among(photos[name], others[other])
            if len(unclear := shared.drop(aside[name], errors="ignore")):
                which = f"{count(len(unclear), 'photo')} in common, such as {unclear.iloc[0]}"
                raise _unclear_owner(name, other, which)
            photos[name] = photos[name].drop(shared.index)
    for other, receipts in lake.receipts.load().items():
        for name in set(names).intersection(receipts.shares_photos_with) - withdrawn:
            if other not in names:
                raise _unclear_owner(name, other, "photos in common")
    return photos


def _unclear_owner(name: str, other: str, shared: str) -> EgolakeError:
    return EgolakeError(
        f"{name} and {other} have {shared}, so nothing was erased. If they are one person, name "
        "both; if not, remove the copies that are in the wrong folder and `egolake run`."
    )


def _receipt(lake: Lake, settings: Settings, name: str, erased: Erased) -> str:
    folder = f"{lake.photos_root}/{name}" if lake.has_run() else "the photo folder"
    checked = "storage afterwards" + (", but for what is named below" if erased.unchecked else "")
    lines = [
        f"Erased participant {name} from {lake.root} and recorded the withdrawal.",
        f"Removed {count(sum(erased.files.values()), 'stored file')}, of every version of "
        f"{count(len(erased.files), 'table')}, and all working copies.",
        f"Checked {checked}: none of their rows is left.",
        "Their photos will not be analysed again, under this folder name or another.",
        "What remains:",
        "- Their id, in the record of withdrawals and in the tables' logs, which also keep the "
        "dates of their days and the sizes of the removed files.",
        "- A salted digest of each of their photos, which serves only to recognise it again.",
        f"- Models trained or tested on them: {_models(lake, settings, name)}.",
        f"- Their source photos, which egolake never changes: {folder}.",
        *(f"- Not egolake's, so not checked: {path}." for path in sorted(erased.unchecked)),
        *(f"- The draft of a killed export: {path}." for path in temporary_files.drafts(lake.root)),
        *(
            f"- The {output['kind']} written to {output['folder']} on {output['written_at'][:10]}: "
            "delete it or write it again."
            for output in lake.outputs()
        ),
        "- Any picture saved from `egolake review`, and any log that names their files.",
        "- Any backup or copy of the lake.",
    ]
    return "\n".join(lines)


def _models(lake: Lake, settings: Settings, participant_id: str) -> str:
    try:
        registry = Registry.of(lake.root, settings)
        versions = [version for task in registry.tasks() for version in registry.versions(task)]
    except EgolakeError as error:
        return f"not known ({error})"
    names = [
        f"{v.task} version {v.version}"
        for v in versions
        if participant_id in v.participants + v.held_out
    ]
    return ", ".join(names) or "none"
