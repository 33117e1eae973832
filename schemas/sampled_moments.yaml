grain: moment that `egolake sample --moments` drew at random for coders
key: [participant_id, subject, photo_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  subject:
    type: string
    meaning: "The kind of label that it was drawn for, such as interacting, social_context, activity or a question's name"
  photo_id:
    type: string
    meaning: "The photo, as in `photos`. It is coded once a blind label of that kind covers it"
  taken_at:
    type: timestamp
    meaning: When the photo was taken; it moves when the photo's time is corrected
  photo_anchor:
    type: string
    nullable: true
    meaning: What identifies the picture of `photo_id`, as JSON, so that a run can update that id if the photo's camera time changes
  position:
    type: int
    nullable: true
    meaning: Its place in the subject's sample, from 1, which is the order of coding. NULL for a coded moment that a later draw replaced
  inclusion_probability:
    type: double
    meaning: The chance that this moment had of being in the sample, above 0 and at most 1
  seed:
    type: long
    meaning: Fixes the random order of the study's moments; the same in every draw
  n_valid_days:
    type: int
    meaning: The number of valid days in the study at the time of the draw
  entered_at:
    type: timestamp
    meaning: When the sample was last drawn or enlarged
