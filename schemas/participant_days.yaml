grain: worn day, also one with no interaction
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
    meaning: Photos, usable or not
  usable_hours:
    type: double
    unit: hours
    meaning: "Observed time: the usable minutes of the day's wear periods"
  is_valid:
    type: boolean
    meaning: Whether the day was observed for long enough to count
  n_interactions:
    type: int
    nullable: true
    meaning: Social interactions; NULL when nothing was observed
  social_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: Time in social interactions; NULL when nothing was observed
  model_social_minutes:
    type: double
    nullable: true
    unit: minutes
    meaning: The same as the models alone find it, whatever coders have said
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
    meaning: "Expected from what was seen, 0 (unhealthy) to 1 (healthy); NULL when no activity is named"
  lifestyle_score_low:
    type: double
    nullable: true
    meaning: The score if nobody ate, drank or took a break in any gap
  lifestyle_score_high:
    type: double
    nullable: true
    meaning: The score if every gap ended with a meal, a drink and a break
  lifestyle_coverage:
    type: double
    nullable: true
    meaning: Share of the day that the lifestyle score rests on, 0 to 1
