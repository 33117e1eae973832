grain: valid day that `egolake sample` drew at random for coders
key: [participant_id, day]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  seed:
    type: long
    meaning: Fixes the random order of the study's days; the same in every draw
  size:
    type: int
    nullable: true
    meaning: The requested size of the sample when this day was drawn
  entered_at:
    type: timestamp
    meaning: When it was drawn; days are to be coded in this order
