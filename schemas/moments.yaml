grain: usable photo from a camera that was being worn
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
  minutes:
    type: double
    unit: minutes
    meaning: The time that the photo stands for. It is the time until the next photo, or the usual interval between photos if a gap follows
  interaction_id:
    type: string
    nullable: true
    meaning: "As in `interactions`; NULL outside an interaction"
  model_interaction_id:
    type: string
    nullable: true
    meaning: "As in `model_interactions`; NULL when the models find no interaction"
  social_context:
    type: string
    nullable: true
    meaning: "interacting (engaged with someone), accompanied (with a companion, but not visibly engaged), among_others (only strangers are near) or alone (nobody is near); NULL until the first run after an upgrade"
  model_social_context:
    type: string
    nullable: true
    meaning: "The social context as the models alone find it, without coders' labels"
