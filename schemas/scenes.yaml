grain: usable photo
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
  features:
    type: floats
    sensitive: image
    meaning: The photo's embedding by the scene network
  scene_model:
    type: string
    meaning: The model that made the features
