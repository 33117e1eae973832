"""Small real files, laid out as each camera does."""

import io
import json
import zlib
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pillow_heif
from PIL import ExifTags, Image

from egolake.core.step import Work
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.study.ingest import STEP
from egolake.study.load import load_exclusions, load_study, participant_rows
from egolake.study.settings import IngestSettings

pillow_heif.register_heif_opener()

MAIN_TAGS = ("Orientation", "Make", "DateTime", "Software")


def exif_bytes(**tags):
    exif = Image.Exif()
    for name, value in tags.items():
        if name.startswith("GPS"):
            exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS[name]] = value
            continue
        where = exif if name in MAIN_TAGS else exif.get_ifd(0x8769)
        where[ExifTags.Base[name]] = value
    return exif.tobytes()


def picture(seed, size=(64, 48), format="JPEG", **tags):
    """The same seed gives the same picture."""
    blocks = np.random.default_rng(zlib.crc32(str(seed).encode())).integers(0, 256, (6, 8, 3))
    image = Image.fromarray(blocks.astype("uint8")).resize(size, Image.Resampling.NEAREST)
    file = io.BytesIO()
    image.save(file, format, **({"exif": exif_bytes(**tags)} if tags else {}))
    return file.getvalue()


def with_exif(jpeg, **tags):
    """As a repair script does it: a new segment, and the picture's data untouched."""
    exif = exif_bytes(**tags)
    return jpeg[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + jpeg[2:]


def video(frames, rate, sound=False, format="mp4", rotation=0, width=64, tags=None, stretch=None):
    """Frame n is a flat grey of 20n."""
    import av

    file, kept = io.BytesIO(), {"movflags": "use_metadata_tags"} if tags else {}
    with av.open(file, "w", format=format, options=kept) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream("mpeg4", rate=rate, width=width, height=48)
        if stretch:
            stream.codec_context.sample_aspect_ratio = stretch
        if rotation:
            stream.set_display_rotation(rotation)
        audio = container.add_stream("aac", rate=8000, layout="mono") if sound else None
        for n in range(frames):
            grey = np.full((48, 64, 3), 20 * n % 256, "uint8")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(grey)))
        container.mux(stream.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), "float32"), "fltp", "mono")
            silence.sample_rate, silence.time_base, silence.pts = 8000, Fraction(1, 8000), 0
            container.mux([*audio.encode(silence), *audio.encode()])
    return file.getvalue()


def sidecar(x, y):
    return json.dumps({"acc_data": {"samples": [[x, y, 0.1]]}})


def takeout(seconds):
    return json.dumps({"photoTakenTime": {"timestamp": str(seconds)}})


def workbook(**sheets):
    """An .xlsx file with these rows on each sheet. A cell may be a value and its number format."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, *shown_as = cell if isinstance(cell, tuple) else (cell,)
                written = sheet.cell(row, column, value)
                written.number_format = next(iter(shown_as), written.number_format)
    book.save(file)
    return file.getvalue()


class Study:
    """A photo folder, and the ingest step over it."""

    def __init__(self, root):
        self.root = root

    def put(self, path, content=None):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        content = picture(path) if content is None else content
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def load(self, **settings):
        return load_study(str(self.root), IngestSettings(**settings))

    def ingest(
        self,
        participant_id="p1",
        previous=None,
        exclusions=None,
        tools=None,
        allow_emptied=False,
        **settings,
    ):
        """The `files` rows as the lake would give them back, indexed by path in the folder."""
        settings = {"timezone": "UTC", **settings}
        study = self.load(**settings)
        if exclusions is None:
            exclusions = load_exclusions(str(self.root), study)
        tables = {"exclusions": stored("exclusions", exclusions)}
        if previous is not None:
            tables["files"] = previous
        work = Work(
            participant_id,
            tables=tables,
            settings=IngestSettings(**settings),
            photos_root=str(self.root),
            participant=study[participant_id],
            tools=tools,
            allow_emptied=allow_emptied,
        )
        files = stored("files", STEP.run(work)["files"].assign(participant_id=participant_id))
        return files.set_axis([path.partition("/")[2] for path in files.path])

    def lake(self, path):
        """A real lake that has been through ingest alone."""
        return self.fill(Lake.create(path))

    def fill(self, lake):
        study = self.load()
        lake.record_inputs(str(self.root), Settings())
        lake.replace("participants", list(study), participant_rows(study))
        files = [self.ingest(each, exclusions=lake.read("exclusions", each)) for each in study]
        rows = [row for each in files for row in each.to_dict("records")]
        lake.replace("files", list(study), pd.DataFrame(rows))
        return lake


def stored(table, rows):
    return contracts()[table].conform(rows).to_pandas()


def times(files):
    return [f"{at:%Y-%m-%d %H:%M:%S}" for at in files.taken_at[files.status == "accepted"]]
