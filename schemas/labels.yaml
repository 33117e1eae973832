grain: label that a coder gave to a time span or to one face
key: [participant_id, label_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  label_id:
    type: string
    meaning: The label. If a change of time cuts it into pieces, the further ones add +1, +2 and so on
  kind:
    type: string
    meaning: interacting, social_context, category, people, present, split, activity, cohesion, setting, or the name of one of the study's questions
  value:
    type: string
    meaning: The answer, which depends on the kind. It is yes or no; interacting, accompanied, among_others or alone; formal or informal; a head count; the activity's name; 0 to 3; a question's answer
  started_at:
    type: timestamp
    meaning: Start of the span, or the time of the face's photo
  ended_at:
    type: timestamp
    meaning: End of the span, inclusive
  photo_id:
    type: string
    nullable: true
    meaning: The photo, for a label on one face. For the kind present, it can be any photo of that person
  point_x:
    type: int
    nullable: true
    unit: px
    meaning: A point inside that face, in the upright full-size photo
  point_y:
    type: int
    nullable: true
    unit: px
    meaning: The same point, from the top
  first_photo_id:
    type: string
    nullable: true
    meaning: The first photo that the label covers
  first_photo_at:
    type: timestamp
    nullable: true
    meaning: That photo's time
  last_photo_id:
    type: string
    nullable: true
    meaning: The last photo that the label covers
  last_photo_at:
    type: timestamp
    nullable: true
    meaning: That photo's time
  entered_start:
    type: timestamp
    nullable: true
    meaning: Start of the span when it was entered, before any of its photos' times changed
  entered_end:
    type: timestamp
    nullable: true
    meaning: End of the span when it was entered
  written_span:
    type: string
    nullable: true
    meaning: The start and end as the imported file gave them, so that the row is recognised if it is imported again
  anchors:
    type: string
    nullable: true
    meaning: What identifies the pictures that the label covers, as JSON. If their times are corrected, a run moves the span with them
  photo_anchor:
    type: string
    nullable: true
    meaning: What identifies the picture of `photo_id`, as JSON, so that a run can update that id if the photo's camera time changes
  source:
    type: string
    meaning: The file's name, or review
  coder:
    type: string
    nullable: true
    meaning: Who entered it; NULL if no name was given
  is_blind:
    type: boolean
    nullable: true
    meaning: Whether the coder could not see the models' answer. Imported files count as blind; NULL for labels entered before release 0.3.0
  entered_at:
    type: timestamp
    meaning: When it was entered; where labels overlap the latest holds
