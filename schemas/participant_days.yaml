grain: day with photos, whether or not it had an interaction
key: [participant_id, day]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  n_photos:
    type: int
    meaning: The number of photos, usable or not
  usable_hours:
    type: double
    unit: hours
    meaning: "Observed time, in which the camera was worn and its photos were usable"
  is_valid:
    type: boolean
    meaning: Whether `usable_hours` reaches the setting `summary.valid_day_hours`, so that the day counts in cohort figures
  n_interactions:
    type: int
    nullable: true
    meaning: The number of social interactions; NULL when nothing was observed
  social_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time in social interactions; NULL when nothing was observed
  model_social_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time in social interactions as the models alone find it, without coders' labels
  accompanied_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time with a companion, but outside interactions; NULL when nothing was observed
  among_others_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time with only strangers near; NULL when nothing was observed
  alone_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time with nobody near; NULL when nothing was observed
  lifestyle_score:
    type: double
    nullable: true
    meaning: "How regularly the wearer ate, drank and took breaks, from 0 (unhealthy) to 1 (healthy); NULL when no activity is known"
  lifestyle_score_low:
    type: double
    nullable: true
    meaning: Lower bound of the lifestyle score, which assumes no meal, drink or break while the camera was off
  lifestyle_score_high:
    type: double
    nullable: true
    meaning: Upper bound of the lifestyle score, which assumes that every gap ended with a meal, a drink and a break
  lifestyle_coverage:
    type: double
    nullable: true
    meaning: The time that the lifestyle score is based on, as a share of a 16-hour waking day, 0 to 1
