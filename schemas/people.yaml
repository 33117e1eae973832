grain: person whom a wearer's camera has seen
key: [participant_id, person_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  person_id:
    type: string
    meaning: The person, within this wearer only; an id is never reused for someone else
  status:
    type: string
    meaning: person, portrait (a face in a picture), not_a_person, wearer or retired (an id that is no longer in use); only a person can be a contact
  n_faces:
    type: int
    meaning: Faces of this person
  own_face_id:
    type: string
    nullable: true
    meaning: For an id that a merge retired, one of its faces. The id comes back into use if that face is later split from `joined_face_id`
  joined_face_id:
    type: string
    nullable: true
    meaning: A face of the person whom they were merged with
  relationship:
    type: string
    nullable: true
    meaning: >-
      What they are to the wearer: partner, family, friend, colleague, carer, acquaintance,
      stranger, or a study's own word. NULL if nobody has entered one
