"""The lake's small JSON files, each replaced whole so that a crash leaves the old or the new."""

import os
import shutil

from upath import UPath

from egolake.core.locations import is_remote


def write_document(path: UPath, text: str) -> None:
    if is_remote(path):
        path.write_text(text, "utf-8")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft.path, path.path)


def read_documents(folder: UPath) -> list[str]:
    paths = folder.fs.find(folder.path) if folder.exists() else []
    wanted = sorted(path for path in paths if path.endswith(".json"))
    return [folder.fs.cat_file(path).decode() for path in wanted]


def remove_folder(folder: UPath) -> None:
    if is_remote(folder):
        for path in folder.fs.find(folder.path):
            folder.fs.rm_file(path)
    elif folder.exists():
        shutil.rmtree(folder.path)
