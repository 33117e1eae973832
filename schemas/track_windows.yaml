grain: window of a track's time series
key: [participant_id, window_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  track_id:
    type: string
    meaning: The track
  window_id:
    type: string
    meaning: The window
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  photo_ids:
    type: strings
    meaning: The photo of each time step
  face_ids:
    type: strings
    meaning: The face of each time step; NULL where it was occluded
  distance_cm:
    type: floats
    unit: cm
    meaning: Distance at each time step; NaN where the face was occluded
  yaw:
    type: floats
    unit: degrees
    meaning: Yaw at each time step; NaN where occluded
  pitch:
    type: floats
    unit: degrees
    meaning: Pitch at each time step; NaN where occluded
  roll:
    type: floats
    unit: degrees
    meaning: Roll at each time step; NaN where occluded
  expression:
    type: floats
    meaning: Number of the likeliest expression, 1 to 8; NaN where occluded or switched off
