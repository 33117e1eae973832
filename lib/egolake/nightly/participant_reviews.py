"""What the study has to do once a participant has looked through their photos."""

from datetime import date

from egolake.lake.store import Lake


def how_to_release(participant_id: str, last_day: date) -> str:
    return (
        f"To release the photos of {participant_id}, write `no` under `hold` and {last_day} under "
        "`reviewed_until` in participants.csv, then run `egolake run`."
    )


def unreleased_reviews(lake: Lake) -> list[str]:
    """A sentence for each participant whose reviewed photos are still on hold."""
    last_days = lake.read("participant_reviews").groupby("participant_id")["last_day"].max()
    if last_days.empty:
        return []
    holds = lake.read("participants", columns=["participant_id", "on_hold", "reviewed_until"])
    return [
        f"{row.participant_id} has finished reviewing their photos. "
        + how_to_release(row.participant_id, row.last_day)
        for row in holds.join(last_days, on="participant_id", how="inner").itertuples()
        if row.on_hold or (row.reviewed_until or date.max) < row.last_day
    ]
