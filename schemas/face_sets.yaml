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
    meaning: The number of 30-second periods that contain one of its faces
  is_in_mirror:
    type: boolean
    meaning: Whether its faces mostly appear alone in photos of a mirror, so that it is probably the wearer
  identity_model:
    type: string
    meaning: The model that made the embeddings
  embedding_length:
    type: int
    meaning: The length of each vector in `embeddings`; 0 without any
  embeddings:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: >-
      The set's mean face embedding or, if people are matched by the paper's dissimilarity, up to 16
      embeddings, concatenated. NULL if no face of the set is recognisable
  appearance_length:
    type: int
    meaning: The length of each vector in `appearances`
  appearances:
    type: floats
    nullable: true
    sensitive: biometric
    meaning: >-
      Up to 16 values of `faces.appearance`, concatenated. NULL if the face varies too much
      to be a face in a picture
