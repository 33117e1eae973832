grain: bout of one activity, as in a time-use diary
key: [participant_id, started_at]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  started_at:
    type: timestamp
    meaning: When it started
  ended_at:
    type: timestamp
    meaning: When it ended
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  minutes:
    type: double
    unit: minutes
    meaning: Observed time in it, which includes brief interruptions and leaves out gaps
  activity:
    type: string
    meaning: The main activity, as a coder or else the model named it
  activity_group:
    type: string
    nullable: true
    meaning: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  place:
    type: string
    nullable: true
    meaning: The answer to the question `place` for most of its minutes; NULL when there is none
  social_context:
    type: string
    nullable: true
    meaning: interacting, accompanied, among_others or alone, whichever has most of its minutes
  social_minutes:
    type: double
    unit: minutes
    meaning: Its observed time that lies in an interaction
  interaction_id:
    type: string
    nullable: true
    meaning: The interaction that it overlaps longest, as in `interactions`; NULL when it overlaps none
