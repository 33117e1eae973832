"""Decides for each worn photo whether the wearer is interacting, and which faces count."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.social.company.faces import partners
from egolake.social.company.model import CompanyModel
from egolake.social.company.signals import READS, wearer_days


def run(work: Work) -> Frames:
    model: CompanyModel = work.model
    days, faces = wearer_days(work.tables)
    rows = []
    for photos, series in days:
        found = model.predict([series]).iloc[photos["step"]]
        rows.append(
            photos[["day", "photo_id"]].assign(
                probability=found["probability"].to_numpy(),
                in_company=found["prediction"].to_numpy(bool),
                model_version=work.model_version,
            )
        )
    return {
        "company": pd.concat(rows) if rows else pd.DataFrame(),
        "partner_faces": partners(faces),
    }


STEP = Step(
    name="company",
    version=2,
    grain="day",
    reads=READS,
    writes=("company", "partner_faces"),
    run=run,
    model="company",
)
