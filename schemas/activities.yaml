grain: photo whose activity a coder or the activity model has named
key: [participant_id, photo_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  photo_id:
    type: string
    meaning: "The photo, as in `photos`"
  taken_at:
    type: timestamp
    meaning: When the photo was taken
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  activity:
    type: string
    meaning: The activity's name, in lower case
  model_activity:
    type: string
    nullable: true
    meaning: The model's own answer, whatever coders said; NULL without a model
  activity_group:
    type: string
    nullable: true
    meaning: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  source:
    type: string
    meaning: label or model. A coder's label overrides the model
  model_version:
    type: int
    nullable: true
    meaning: Registry version of the activity model; NULL for a label
  stretch:
    type: int
    nullable: true
    meaning: Number of its unbroken stretch of scored photos within the day; NULL without a group
  minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The time that the photo stands for, by the rule of `moments.minutes`, and its weight in the score
  hunger:
    type: double
    nullable: true
    meaning: 0 while eating, 0.5 five hours later, then towards 1; NULL without a group
  thirst:
    type: double
    nullable: true
    meaning: 0 while drinking, 0.5 two hours later, then towards 1; NULL without a group
  fatigue:
    type: double
    nullable: true
    meaning: 0 while resting or moving, 0.5 an hour later, then towards 1; NULL without a group
