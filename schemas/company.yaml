grain: photo that the company model scored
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
  probability:
    type: double
    meaning: The probability that the wearer is interacting with someone
    nullable: true
  in_company:
    type: boolean
    meaning: The decision after Viterbi decoding, which also weighs the photos around it
  model_version:
    type: int
    meaning: Registry version of the company model. NULL in a lake of release 0.1.0 until its next run
    nullable: true
