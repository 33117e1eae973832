grain: usable photo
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
  is_worn:
    type: boolean
    meaning: False during non-wear, when the image is static for 21 minutes or more
  compared_with:
    type: string
    nullable: true
    meaning: The photo from three minutes earlier that it was compared with to detect non-wear; NULL if the scene had clearly changed
  movement:
    type: double
    nullable: true
    meaning: How much the view has changed since that photo, as a share of its brightness
  place:
    type: floats
    sensitive: image
    meaning: The scene features, reduced to 128 numbers by a random projection
  together:
    type: double
    nullable: true
    meaning: "The probability that it shows people who are with the wearer; NULL without the image-text model"
  meeting:
    type: double
    nullable: true
    meaning: "The probability that it shows a meeting or a presentation; NULL without the image-text model"
  screen:
    type: double
    nullable: true
    meaning: "The probability that it shows a television, monitor or phone; NULL without the image-text model"
  mirror:
    type: double
    nullable: true
    meaning: "The probability that it shows a mirror; NULL without the image-text model"
  someone:
    type: double
    nullable: true
    meaning: "The probability that it shows a person, who may or may not be company; NULL without the image-text model"
  strangers:
    type: double
    nullable: true
    meaning: "The probability that it shows a crowd, people from behind or a public place; NULL without the image-text model"
  formal:
    type: double
    nullable: true
    meaning: "The probability that it shows a place of work or study; NULL without the image-text model"
