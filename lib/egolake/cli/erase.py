"""Withdraw a participant: remove them from every table and its history, for good."""

import argparse

from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake import temporary_files
from egolake.lake.erasure import Erased, erase, remaining_files
from egolake.lake.failures import check_writable
from egolake.lake.store import Lake
from egolake.nightly.checks.withdrawn_photos import remember_photos
from egolake.nightly.settings import Settings
from egolake.study.cameras.listing import list_folder
from egolake.training.registry.models import Registry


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
        remember_photos(lake, names)
        for name in names:
            lake.record_withdrawal(name)
        erased = {name: erase(lake, name) for name in names}
    print("\n\n".join(_receipt(lake, settings, name, erased[name]) for name in names))
    return 0


def _is_known(lake: Lake, name: str) -> bool:
    """A mistyped id must not get a receipt while the participant's rows stay."""
    if name in lake.withdrawn() or remaining_files(lake, name):
        return True
    try:
        return name in list_folder(lake.photos_root)[0]
    except EgolakeError:
        return False


def _receipt(lake: Lake, settings: Settings, name: str, erased: Erased) -> str:
    folder = f"{lake.photos_root}/{name}" if lake.has_run() else "the photo folder"
    checked = "storage afterwards" + (", but for what is named below" if erased.unchecked else "")
    lines = [
        f"Erased participant {name} from {lake.root} and recorded the withdrawal.",
        f"Removed {counted(sum(erased.files.values()), 'stored file')}, of every version of "
        f"{counted(len(erased.files), 'table')}, and all working copies.",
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
