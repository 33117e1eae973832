grain: photo that the image-text model embedded, which it does for a sample of each day's photos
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
  orientation:
    type: int
    meaning: EXIF orientation code that was applied
  embedding:
    type: floats
    sensitive: image
    meaning: The photo's embedding, scaled to unit length
  context_model:
    type: string
    meaning: The model that made it
