grain: usable photo, when the object detector is on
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
  names:
    type: strings
    meaning: The kinds of object that were found
  features:
    type: floats
    sensitive: image
    meaning: The detector's best score for each kind of object, followed by its embedding of the objects
  object_model:
    type: string
    meaning: The model that made the features
  orientation:
    type: int
    nullable: true
    meaning: EXIF orientation code that was applied
