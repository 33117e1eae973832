grain: face in a coder's correction of who is who
key: [participant_id, correction_id, photo_id, point_x, point_y]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  correction_id:
    type: string
    meaning: The correction's id, which all of its faces share
  kind:
    type: string
    meaning: merge, split, relationship, not_a_person, wearer, or person. The last undoes the status not_a_person, wearer or portrait
  side:
    type: int
    meaning: Numbers the people in the correction. Faces with different numbers are different people. A status or relationship applies to number 0
  photo_id:
    type: string
    meaning: "The photo, as in `photos`"
  point_x:
    type: int
    unit: px
    meaning: A point inside the face, in the upright full-size photo
  point_y:
    type: int
    unit: px
    meaning: The same point, from the top
  photo_anchor:
    type: string
    nullable: true
    meaning: What identifies the picture of `photo_id`, as JSON, so that a run can update that id if the photo's camera time changes
  coder:
    type: string
    nullable: true
    meaning: Who entered it; NULL if no name was given
  entered_at:
    type: timestamp
    meaning: When it was entered; where corrections conflict the latest holds
  value:
    type: string
    nullable: true
    meaning: The relationship, for that kind; NULL removes it
