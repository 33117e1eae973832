grain: usable photo and question that a coder or the image-text model has answered
key: [participant_id, photo_id, question]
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
  taken_at:
    type: timestamp
    meaning: When the photo was taken
  question:
    type: string
    meaning: setting, place, or the name of one of the study's own questions, in lower case
  answer:
    type: string
    meaning: indoors or outdoors for setting; for place, home, work_or_school, cafe_or_restaurant, shop, vehicle, street, green_space or other; otherwise one of the question's answers
  model_answer:
    type: string
    nullable: true
    meaning: The model's own answer, even where a label overrides it; NULL when the model is off
  score:
    type: double
    nullable: true
    meaning: The model's probability, from 0 to 1, that `model_answer` is right, judged from this photo's embedding; NULL when the model is off
  model_version:
    type: int
    nullable: true
    meaning: Registry version of the question's trained model; NULL when its phrases or the shipped classifier answered
  source:
    type: string
    meaning: label or model. A coder's label overrides the model
