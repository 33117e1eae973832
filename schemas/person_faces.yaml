grain: face, with the person whom it shows
key: [participant_id, face_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  person_id:
    type: string
    nullable: true
    meaning: >-
      Whose face it is. NULL if it is unidentified: neither it nor any face matched with it on the
      same occasion is recognisable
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
  face_set_id:
    type: string
    nullable: true
    meaning: "The face set, as in `face_sets`. It groups unidentified faces within one occasion"
  is_recognisable:
    type: boolean
    nullable: true
    meaning: Whether the face is sharp and frontal enough to be identified without other faces
  status:
    type: string
    nullable: true
    meaning: "As in `people`. NULL for an unidentified face, unless it is known not to be a real person other than the wearer"
  correction:
    type: string
    nullable: true
    meaning: >-
      moved if a coder's correction changed whose face it is; kept if a coder corrected its person
      or gave them a relationship, and the face stayed theirs; otherwise NULL
