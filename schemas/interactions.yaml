grain: social interaction
key: [participant_id, interaction_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  interaction_id:
    type: string
    meaning: The interaction
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  started_at:
    type: timestamp
    meaning: Its first photo
  ended_at:
    type: timestamp
    meaning: Its last photo
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  minutes:
    type: double
    unit: minutes
    meaning: The observed time that its photos stand for, the last one's too
  category:
    type: string
    meaning: formal or informal
  n_people:
    type: int
    meaning: People whom the wearer interacted with, identified or not; at least 1, also when no face was found
  probability:
    type: double
    nullable: true
    meaning: A score of faces, not the probability that this was an interaction. It is the mean, over its people's faces, of the detection model's score that a face is engaged with the wearer; NULL with no face
  formal_probability:
    type: double
    meaning: The category model's mean score over its photos
  cohesion:
    type: double
    nullable: true
    meaning: Mean group cohesion of its photos, 0 to 3; NULL without a cohesion model or a group photo
  detection_version:
    type: int
    nullable: true
    meaning: Registry version of the detection model; NULL with no face
  category_version:
    type: int
    meaning: Registry version of the category model
  company_version:
    type: int
    nullable: true
    meaning: Registry version of the company model
  activity:
    type: string
    nullable: true
    meaning: What the wearer was doing for most of it
  source:
    type: string
    nullable: true
    meaning: "model, or coder where a label says anything of its time, people or category"
  category_source:
    type: string
    nullable: true
    meaning: "coder if a coder gave `category`, otherwise model; NULL until the first run after an upgrade"
  n_people_source:
    type: string
    nullable: true
    meaning: "coder if a coder gave `n_people`, otherwise model; NULL until the first run after an upgrade"
  n_unidentified:
    type: int
    nullable: true
    meaning: "Those of `n_people` who could not be identified, and so have no row in `encounters`; NULL until the first run after an upgrade"
