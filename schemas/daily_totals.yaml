grain: day, and activity or answer that was observed on it
key: [participant_id, day, question, answer]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  question:
    type: string
    meaning: activity, setting, place, or the name of one of the study's questions
  answer:
    type: string
    meaning: The activity's name, or the answer to the question
  activity_group:
    type: string
    nullable: true
    meaning: The activity's group, as in `activities`; NULL for the answer to a question
  minutes:
    type: double
    unit: minutes
    meaning: Observed time
  social_minutes:
    type: double
    unit: minutes
    meaning: Of that time, the minutes in an interaction
  accompanied_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The minutes with a companion, but outside interactions; NULL until the first run after an upgrade
  among_others_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The minutes with only strangers near; NULL until the first run after an upgrade
  alone_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The minutes with nobody near; NULL until the first run after an upgrade
