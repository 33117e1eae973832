grain: individual within one day, as a set of faces
key: [participant_id, face_set_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: "Local day, as in `photos`"
  face_set_id:
    type: string
    meaning: The face set
  n_faces:
    type: int
    meaning: Faces in the set
  n_views:
    type: int
    meaning: Periods of 30 seconds that have one of its faces
  is_in_mirror:
    type: boolean
    meaning: Whether it is mostly the only face in photos of a mirror, and so probably the wearer
  identity_model:
    type: string
    meaning: The model that made the embeddings
  embedding_length:
    type: int
    meaning: Numbers in one of `embeddings`; 0 without any
  embeddings:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: >-
      A template made from the mean embedding or, with the paper's dissimilarity, up to 16 embeddings one after
      another. NULL if no face of the set is recognisable
  appearance_length:
    type: int
    meaning: Numbers in one appearance
  appearances:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: >-
      Up to 16 values of `faces.appearance`, one after another. NULL if the face changes too much
      to be a picture
