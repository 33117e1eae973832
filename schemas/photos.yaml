grain: photo
key: [participant_id, photo_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  photo_id:
    type: string
    meaning: The photo's id, which stays the same when the file is moved or copied
  path:
    type: string
    sensitive: path
    meaning: Path under the photo folder
  video_seconds:
    type: double
    nullable: true
    unit: seconds
    meaning: Position of the frame, when the file is a video
  taken_at:
    type: timestamp
    meaning: When the photo was taken
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  time_source:
    type: string
    meaning: Where the time came from
  camera:
    type: string
    meaning: Camera that took the photo
  orientation:
    type: int
    meaning: EXIF orientation code that was applied
  width:
    type: int
    nullable: true
    unit: px
    meaning: Width of the upright photo
  height:
    type: int
    nullable: true
    unit: px
    meaning: Height of the upright photo
  is_usable:
    type: boolean
    meaning: False for black, covered and unreadable photos, which are not wear time
  unusable_reason:
    type: string
    nullable: true
    meaning: black, covered, or unreadable followed by the cause
  n_faces:
    type: int
    nullable: true
    meaning: Faces found; NULL when the photo is unusable
  signals_id:
    type: string
    nullable: true
    meaning: Digest of the models, lens and orientation with which it was measured. The photo is not measured again unless this changes
