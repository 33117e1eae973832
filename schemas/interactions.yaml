grain: social interaction
key: [participant_id, interaction_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  interaction_id:
    type: string
    meaning: The interaction's id
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  minutes:
    type: double
    unit: minutes
    meaning: Its observed time. This includes the time that the last photo stands for, so it can exceed the span from start to end
  category:
    type: string
    meaning: formal (at a place of work or study) or informal
  n_people:
    type: int
    meaning: People whom the wearer interacted with, identified or not; at least 1, also when no face was found
  probability:
    type: double
    nullable: true
    meaning: How engaged with the wearer its faces look, 0 to 1, as the mean of the detection model's scores for those faces. It is not the probability that this was an interaction; NULL when no face was seen
  formal_probability:
    type: double
    meaning: The category model's probability that it was formal, averaged over its photos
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
    meaning: "coder if a label set or confirmed its time, people or category, otherwise model"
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
