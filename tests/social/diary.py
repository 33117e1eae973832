"""Worked rows for one wearer, and the people steps run on them through the table contracts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from egolake.core.settings import Section
from egolake.core.step import Work
from egolake.lake.contracts import contracts
from egolake.social.company import step as company
from egolake.social.interactions import labelled_faces
from egolake.social.interactions import step as summary
from egolake.social.interactions.settings import SummarySettings
from egolake.social.people import face_sets
from egolake.social.people import step as people
from egolake.social.people.settings import PeopleSettings
from egolake.social.series import step as series
from egolake.social.series.settings import SeriesSettings
from egolake.social.surroundings import step as surroundings
from egolake.social.surroundings.classifiers import CLASSES
from egolake.training.predictor import load_predictor
from egolake.training.registry.models import STARTERS
from egolake.training.registry.versions import WEIGHTS

STARTER = load_predictor(STARTERS["company"] / WEIGHTS)
START = pd.Timestamp("2025-05-15 09:00", tz="UTC")
SECTIONS = {"series": SeriesSettings, "people": PeopleSettings, "summary": SummarySettings}
NEAR, FAR = 100, 400


def at(minute):
    return START + pd.Timedelta(seconds=round(minute * 60))


def unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def look(name):
    return unit(np.random.default_rng(list(name.encode())).normal(size=128))


def stored(table, rows, **filled):
    contract = contracts()[table]
    filled = {name: value for name, value in filled.items() if name in contract.columns}
    rows = contract.conform(rows.assign(participant_id="p1", **filled)).to_pandas()
    return rows.sort_values(list(contract.key), ignore_index=True)


EMPTY = {name: stored(name, pd.DataFrame()) for name in contracts()}


class Diary:
    """Times are minutes after 09:00. Whoever is near interacts, and an office is formal."""

    def __init__(self, every=30):
        self.every = every
        self.random, self.poses = np.random.default_rng(0), np.random.default_rng(2)
        self.photos, self.faces, self.answers = {}, [], {}
        self.tables = {name: rows.copy() for name, rows in EMPTY.items()}

    def times(self, start, end):
        return [at(second / 60) for second in np.arange(start * 60, end * 60 + 0.5, self.every)]

    def wear(self, start, end, place="cafe"):
        self.photos |= dict.fromkeys(self.times(start, end), place)
        return self

    def see(self, name, start, end, distance=NEAR, skip=1, noise=0.45, x=None, change=1.0, yaw=0):
        for time in self.times(start, end)[::skip]:
            embedding = unit(look(name) + noise * unit(self.random.normal(size=128)))
            left = 100 * (ord(name[0]) - ord("A")) if x is None else x
            self.faces.append(
                {
                    "name": name,
                    "time": time,
                    "x": left,
                    "yaw": yaw,
                    "distance_cm": distance,
                    "embedding": embedding,
                    "appearance": unit(look(name) + change * unit(self.poses.normal(size=128))),
                }
            )
        return self

    def picture(self, name, start, end, **options):
        return self.see(name, start, end, change=0.15, **options)

    def show(self, start, end, **answers):
        """What the image-text model says. Once it has spoken, other photos show nobody."""
        self.answers |= dict.fromkeys(map(str, self.times(start, end)), answers)
        return self

    def be_at(self, start, end, place, by="model"):
        """The answer to the built-in question `place`. A label overrides the model's `home`."""
        rows = [{"photo_id": str(time), "taken_at": time} for time in self.times(start, end)]
        fixed = {"day": START.date(), "question": "place", "answer": place, "source": by}
        fixed["model_answer"] = place if by == "model" else "home"
        earlier = self.tables["answers"].to_dict("records")
        by_photo = {row["photo_id"]: row for row in [*earlier, *(row | fixed for row in rows)]}
        return self.store("answers", by_photo.values())

    def label(self, kind, value, start, end, face=None):
        """Later labels win. A face is a name and a minute."""
        number = len(self.tables["labels"])
        row = {"kind": kind, "value": value, "started_at": at(start), "ended_at": at(end)}
        row |= {"label_id": f"l{number:03}", "entered_at": at(number), "source": "review"}
        if face:
            point = {"point_x": 100 * (ord(face[0]) - ord("A")) + 40, "point_y": 40}
            row |= point | {"photo_id": str(at(face[1]))}
        return self.store("labels", [*self.tables["labels"].to_dict("records"), row])

    def correct(self, kind, *faces, value=None):
        """Each face is a name, a minute and, for a split, a side."""
        number = len(self.tables["corrections"])
        rows = [
            {
                "photo_id": str(at(minute)),
                "point_x": 100 * (ord(name) - ord("A")) + 40,
                "side": sum(side),
            }
            for name, minute, *side in faces
        ]
        entry = {"correction_id": f"c{999 - number}", "entered_at": at(number), "point_y": 40}
        new = stored("corrections", pd.DataFrame(rows).assign(kind=kind, value=value, **entry))
        self.tables["corrections"] = pd.concat([self.tables["corrections"], new])
        return self

    def store(self, table, rows):
        self.tables[table] = stored(table, pd.DataFrame(rows))
        return self

    def run(self, model="facenet-vggface2", shift=0, **settings):
        self._store_signals(model, shift)
        days = sorted(set(self.tables["photos"]["day"]))
        for step in (series.STEP, surroundings.STEP, face_sets.STEP):
            by_day = [self.step(step, settings, day, tools=[]) for day in days or [START.date()]]
            for table in step.writes:
                self.tables[table] = pd.concat([rows[table] for rows in by_day], ignore_index=True)
            if step is surroundings.STEP:
                self._store_scores()
        for step in (people.STEP, company.STEP, labelled_faces.STEP):
            self.tables |= self.step(step, settings, model=STARTER, model_version=5)
        return self.summarise(**settings)

    def summarise(self, **settings):
        days = sorted(set(self.tables["photos"]["day"])) or [START.date()]
        by_day = [self.step(summary.STEP, settings, day) for day in days]
        for table in summary.STEP.writes:
            rows = [own[table] for own in by_day if len(own[table])] or [by_day[0][table]]
            self.tables[table] = stored(table, pd.concat(rows))
        return self

    def step(self, step, settings=(), day=None, **work):
        section = SECTIONS.get(step.section, Section)
        own = {name: settings[name] for name in settings if name in section.model_fields}
        tables = {}
        for table, columns in step.reads.items():
            rows = self.tables[table]
            rows = rows[rows["day"] == day] if day and "day" in rows else rows
            tables[table] = rows[list(columns or rows.columns)].reset_index(drop=True)
        result = step.run(replace(Work("p1", day, tables, section(**own)), **work))
        filled = {"day": day} if day else {}
        return {table: stored(table, result[table], **filled) for table in step.writes}

    def _store_signals(self, model, shift):
        def photo(time):
            return {"photo_id": str(time), "day": (time - pd.Timedelta(hours=4)).date()}

        fixed = {"path": "", "time_source": "exif", "camera": "", "orientation": 1}
        fixed |= {"width": 800, "height": 600}
        self.store(
            "photos",
            [
                photo(time)
                | fixed
                | {"taken_at": time, "utc_offset_minutes": 0, "is_usable": place != "pocket"}
                for time, place in self.photos.items()
            ],
        )
        looks = {place: look(place) for place in set(self.photos.values())}
        noise = np.random.default_rng(1)
        self.store(
            "scenes",
            [
                photo(time)
                | {"features": looks[place] + noise.normal(0, 0.04, 128), "scene_model": ""}
                for time, place in self.photos.items()
                if place != "pocket"
            ],
        )
        fixed = {"y": shift, "width": 80, "height": 80, "confidence": 0.9, "identity_model": model}
        self.store(
            "faces",
            [
                photo(face["time"])
                | fixed
                | {"face_id": f"{face['name']} {face['time']} {face['x'] + shift}"}
                | {"x": face["x"] + shift, "pitch": 0, "roll": 0}
                | {name: face[name] for name in ("distance_cm", "yaw", "embedding", "appearance")}
                for face in self.faces
                if self.photos.get(face["time"], "pocket") != "pocket"
            ],
        )

    def _store_scores(self):
        shared = ["day", "window_id", "started_at", "ended_at"]
        windows = self.tables["track_windows"]
        near = np.array([np.nanmean(steps) < 200 for steps in windows["distance_cm"]], bool)
        scores = {"probability": near * 0.8 + 0.1, "is_interacting": near, "model_version": 3}
        self.store("track_scores", windows[[*shared, "track_id"]].assign(**scores))
        photos = self.tables["photos"]
        scores = {
            "formal_probability": [float(self.photos[at] == "office") for at in photos["taken_at"]],
            "model_version": 4,
        }
        scores |= dict.fromkeys(("started_at", "ended_at"), photos["taken_at"])
        scores |= dict.fromkeys(("window_id", "event_id"), photos["photo_id"])
        self.store("event_scores", photos[["day"]].assign(**scores))
        rows = self.tables["surroundings"]
        for name in CLASSES[:-1] if self.answers else ():
            rows[name] = [self.answers.get(key, {}).get(name, 0.001) for key in rows["photo_id"]]

    def spans(self, table, *columns):
        """Start and end in minutes, then these columns, of each row in order of time."""
        rows = self.tables[table].sort_values("started_at")
        minutes = [
            (rows[end] - START).dt.total_seconds() / 60 for end in ("started_at", "ended_at")
        ]
        return list(zip(*minutes, *(rows[column] for column in columns), strict=True))

    def interactions(self):
        return self.spans("interactions", "n_people")

    def who(self):
        """The names of each person's faces, by the number in their id."""
        faces = self.tables["person_faces"].groupby("person_id")["face_id"]
        return {int(key[-3:]): "".join(sorted({face[0] for face in ids})) for key, ids in faces}

    def statuses(self):
        return self.tables["people"]["status"].tolist()
