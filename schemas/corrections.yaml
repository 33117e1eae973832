grain: face named by a coder's correction to the people
key: [participant_id, correction_id, photo_id, point_x, point_y]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  correction_id:
    type: string
    meaning: The correction; its rows belong together
  kind:
    type: string
    meaning: not_a_person, wearer, person (undoes those two, and portrait), merge, split or relationship
  side:
    type: int
    meaning: Faces on different sides are different people; a mark is for side 0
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
    meaning: The picture that `photo_id` names, as JSON, so that a run can update that id if the photo's camera time changes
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
    meaning: For a relationship, which one; NULL takes it away
