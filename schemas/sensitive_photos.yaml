grain: photo that may show a bathroom, undressing or a mirror, which review covers until it is clicked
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
  reason:
    type: string
    meaning: bathroom, undressing or mirror
  is_embedded:
    type: boolean
    meaning: Whether the image-text model saw this photo. Other photos are flagged because of the photos around them, or their scene features
