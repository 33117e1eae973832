grain: face that a `present` label points at
key: [participant_id, face_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  person_id:
    type: string
    meaning: Whose face it is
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
