grain: photo in the span of a track
key: [participant_id, track_id, photo_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  event_id:
    type: string
    meaning: The event that holds the photo
  track_id:
    type: string
    meaning: The track, which follows one face through nearby photos
  photo_id:
    type: string
    meaning: "The photo, as in `photos`"
  taken_at:
    type: timestamp
    meaning: When the photo was taken
  face_id:
    type: string
    nullable: true
    meaning: The face; NULL where it was occluded or out of view
