grain: photo that a coder has scored, or one with two or more faces that the cohesion model has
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
  score:
    type: double
    meaning: Group cohesion, 0 (none) to 3 (strong)
  source:
    type: string
    meaning: label or model; a coder's label wins
  scene_score:
    type: double
    nullable: true
    meaning: The scene branch alone; NULL for a label
  face_score:
    type: double
    nullable: true
    meaning: The face branch alone; NULL for a label, or when expression analysis is off
  skeleton_score:
    type: double
    nullable: true
    meaning: The skeleton branch alone; NULL for a label, or when the model has no such branch
  model_version:
    type: int
    nullable: true
    meaning: Registry version of the cohesion model; NULL for a label
