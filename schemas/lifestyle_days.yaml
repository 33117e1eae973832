grain: day with at least one named activity
key: [participant_id, day]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  lifestyle_score:
    type: double
    nullable: true
    meaning: "1 minus the mean of hunger, thirst and fatigue, from 0 (unhealthy) to 1 (healthy). Across gaps it uses their expected values; NULL when no time was scored"
  lifestyle_score_low:
    type: double
    nullable: true
    meaning: Lower bound of the score, which assumes no meal, drink or break in any gap or in the four hours before the first photo
  lifestyle_score_high:
    type: double
    nullable: true
    meaning: Upper bound of the score, which assumes a meal, a drink and a break just before the first photo and at the end of every gap
  lifestyle_coverage:
    type: double
    meaning: Scored time as a share of a waking day of 16 hours, 0 to 1
  scored_hours:
    type: double
    unit: hours
    meaning: Observed time whose activity has a group
  hunger:
    type: double
    nullable: true
    meaning: Mean hunger over the scored time
  thirst:
    type: double
    nullable: true
    meaning: Mean thirst over the scored time
  fatigue:
    type: double
    nullable: true
    meaning: Mean fatigue over the scored time
  labelled_share:
    type: double
    meaning: Of the day's photos with an activity, the share whose activity came from a coder
  unmapped_activities:
    type: string
    nullable: true
    meaning: Activities that have no group, so that their time is not scored; add them to lifestyle.groups
