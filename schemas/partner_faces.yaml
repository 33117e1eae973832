grain: face of someone who is there in person, not in a picture, screen or mirror
key: [participant_id, face_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  face_id:
    type: string
    meaning: "The face, as in `faces`"
  is_engaged:
    type: boolean
    meaning: Whether the detection model finds the person engaged with the wearer
