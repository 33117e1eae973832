grain: face, with the colours of the head and the upper body
key: [participant_id, face_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: "Local day, as in `photos`"
  photo_id:
    type: string
    meaning: "The photo, as in `photos`"
  face_id:
    type: string
    meaning: "The face, as in `faces`"
  head:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: Square root of a colour histogram of the hair and face; NULL if out of view
  torso:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: The same for the upper body
