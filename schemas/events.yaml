grain: segment of a day
key: [participant_id, event_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  event_id:
    type: string
    meaning: The event
  started_at:
    type: timestamp
    meaning: Its first photo
  ended_at:
    type: timestamp
    meaning: Its last photo
  n_photos:
    type: int
    meaning: Its usable photos
