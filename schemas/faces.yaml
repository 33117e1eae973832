grain: face in a photo
key: [participant_id, face_id]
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
  face_id:
    type: string
    meaning: The face within its photo
  x:
    type: int
    unit: px
    meaning: Left edge of the face in the upright full-size photo
  y:
    type: int
    unit: px
    meaning: Top edge of the face
  width:
    type: int
    unit: px
    meaning: Width of the face
  height:
    type: int
    unit: px
    meaning: Height of the face
  confidence:
    type: double
    meaning: The detector's score, 0 to 1
  distance_cm:
    type: double
    unit: cm
    meaning: Distance from the camera
  calibration:
    type: string
    nullable: true
    meaning: Camera whose calibration gave the distance; NULL if it was estimated from the focal length
  yaw:
    type: double
    unit: degrees
    meaning: Head turn; positive points to the picture's left
  pitch:
    type: double
    unit: degrees
    meaning: Head tilt; positive is up
  roll:
    type: double
    unit: degrees
    meaning: Head lean; positive is clockwise in the picture
  expression:
    type: string
    nullable: true
    meaning: Likeliest expression; NULL when expression analysis is off
  expression_probabilities:
    type: floats
    nullable: true
    meaning: The probabilities of neutral, happiness, surprise, sadness, anger, disgust, fear, contempt
  embedding:
    type: floats
    sensitive: biometric
    meaning: Identity embedding, scaled to unit length
  appearance:
    type: floats
    sensitive: biometric
    meaning: A coarse description of the face's light and shade. It barely changes for a face in a picture, which tells it from a real person
  identity_model:
    type: string
    meaning: The model that made the embedding
