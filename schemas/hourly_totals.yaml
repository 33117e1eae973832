grain: day and local hour that was observed
key: [participant_id, day, hour]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  hour:
    type: int
    meaning: Hour on the wearer's clock, 0 to 23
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
