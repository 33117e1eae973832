grain: photo that a coder has scored, or that shows a group and has a score from the cohesion model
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
    meaning: label or model. A coder's label overrides the model
  model_score:
    type: double
    nullable: true
    meaning: The model's own score, also where a label overrides it; NULL where the model saw no group
  context_score:
    type: double
    nullable: true
    meaning: The score from the image-text embedding alone; NULL when the model does not use it
  scene_score:
    type: double
    nullable: true
    meaning: The score from the scene alone; NULL for the starter, and with fewer than two faces
  face_score:
    type: double
    nullable: true
    meaning: The score from the faces' expressions alone; NULL without a face, or when expression analysis is off
  skeleton_score:
    type: double
    nullable: true
    meaning: The score from the body poses alone; NULL for the starter, and where no body was found
  model_version:
    type: int
    nullable: true
    meaning: Registry version of the cohesion model; NULL where it gave no score
