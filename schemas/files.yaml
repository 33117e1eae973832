grain: delivered file, or sampled frame of a video
key: [participant_id, path, video_seconds]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  path:
    type: string
    sensitive: path
    meaning: Path under the photo folder, starting with the participant's folder
  video_seconds:
    type: double
    nullable: true
    unit: seconds
    meaning: Position of the frame, when the file is a video
  size_bytes:
    type: long
    unit: bytes
    meaning: Size of the file
  change_token:
    type: string
    meaning: Changes when the file does, so that it is read again. It is never used as the photo's time
  status:
    type: string
    meaning: accepted, duplicate, preview, metadata, ignored, rejected, outside_study, excluded or held
  reason:
    type: string
    nullable: true
    sensitive: path
    meaning: Why the file was not accepted
  warning:
    type: string
    nullable: true
    meaning: Why the photo's time should be checked, such as two sources that disagree or cards that overlap
  camera:
    type: string
    nullable: true
    meaning: Camera that the file was recognised as coming from
  content_id:
    type: string
    nullable: true
    meaning: Digest of the picture's data
  photo_id:
    type: string
    nullable: true
    meaning: The photo that the file holds
  camera_time:
    type: string
    nullable: true
    meaning: What the camera's clock showed, before time zones and corrections
  taken_at:
    type: timestamp
    nullable: true
    meaning: When the photo was taken, after clock corrections
  day:
    type: date
    nullable: true
    meaning: "Local day of an accepted or excluded photo; a day starts at the participant's day_starts_at"
  utc_offset_minutes:
    type: int
    nullable: true
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  time_source:
    type: string
    nullable: true
    meaning: "Where the time came from: manifest, camera log, narrative path, autographer name, exif, file name, video, sidecar, exif date saved, xmp or unix time"
  orientation:
    type: int
    nullable: true
    meaning: EXIF orientation code, 1 to 8, that makes the stored pixels upright
  orientation_assumed:
    type: boolean
    nullable: true
    meaning: True if nothing records which way is up, so that `orientation` was inferred from the faces on the card
  faces_upright:
    type: int
    nullable: true
    meaning: For a photo that was tested in each orientation, the one in which its faces were detected best; 0 if none was better
  focal_px:
    type: double
    nullable: true
    unit: px
    meaning: Focal length of the camera at the photo's full size
  focal_source:
    type: string
    nullable: true
    meaning: "Where the focal length came from: participants.csv, profile, exif or assumed"
  span_ids:
    type: strings
    nullable: true
    meaning: "The `exclusion_id` of each excluded span that covers the photo"
  header:
    type: string
    nullable: true
    meaning: The size, orientation, time and camera make from the file's header, kept so that the file need not be opened again
  reading_id:
    type: string
    nullable: true
    meaning: Digest of the settings, manifests, logs and sidecars that the row was made from. The file is not read again unless this changes
