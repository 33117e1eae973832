grain: person in an interaction
key: [participant_id, interaction_id, person_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  interaction_id:
    type: string
    meaning: The interaction
  person_id:
    type: string
    meaning: "The person, as in `people`"
  started_at:
    type: timestamp
    meaning: When they joined the interaction. Their face need not be in that photo
  ended_at:
    type: timestamp
    meaning: When the last photo of their part in the interaction was taken
  minutes:
    type: double
    unit: minutes
    meaning: The observed time for which they took part
  minutes_before:
    type: double
    nullable: true
    unit: minutes
    meaning: The observed time of the interaction before they joined; NULL until the first run after an upgrade
