grain: face, with the face set that holds it
key: [participant_id, face_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: "Local day, as in `photos`"
  face_set_id:
    type: string
    meaning: "The face set, as in `face_sets`"
  taken_at:
    type: timestamp
    meaning: When the photo was taken
  track_id:
    type: string
    nullable: true
    meaning: The track that holds it; NULL if the detector's score was too low to track the face
  face_id:
    type: string
    meaning: The face
  photo_id:
    type: string
    meaning: "The photo, as in `photos`"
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
  is_recognisable:
    type: boolean
    meaning: Whether the face is sharp and frontal enough to be identified without other faces
