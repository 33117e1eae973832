grain: participant
key: [participant_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  timezone:
    type: string
    meaning: Time zone at the start of the study
  timezone_assumed:
    type: boolean
    meaning: True if participants.csv gives no time zone, so that the default from the settings was used
  timezone_changes:
    type: map
    nullable: true
    meaning: Later time zones, keyed by the time at which each starts
  day_starts_at:
    type: string
    nullable: true
    meaning: Local time at which each of the participant's days starts, as HH:MM; NULL stands for 04:00
  camera:
    type: string
    nullable: true
    meaning: Camera named in participants.csv
  on_hold:
    type: boolean
    meaning: Whether photos wait for the participant's own review
  reviewed_until:
    type: date
    nullable: true
    meaning: Last day that the participant has reviewed; later photos wait
  attributes:
    type: map
    meaning: The study's other columns of participants.csv, such as arm or site
  headings:
    type: map
    nullable: true
    meaning: The heading of each column in `attributes`, as it was typed
