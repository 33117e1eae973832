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
    meaning: The model's own answer, even where a label overrides it; NULL without a model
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
    meaning: Numbers the day's runs of consecutive photos that have an activity group. A gap starts a new run; NULL without a group
  minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The time that the photo stands for, as for `moments.minutes`. It is the photo's weight in the lifestyle score
  hunger:
    type: double
    nullable: true
    meaning: Estimated hunger. It is 0 while eating, 0.5 five hours later, and then approaches 1; NULL without a group
  thirst:
    type: double
    nullable: true
    meaning: Estimated thirst. It is 0 while drinking, 0.5 two hours later, and then approaches 1; NULL without a group
  fatigue:
    type: double
    nullable: true
    meaning: Estimated fatigue. It is 0 while resting or moving, 0.5 an hour later, and then approaches 1; NULL without a group
