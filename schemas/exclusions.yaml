grain: file, folder or time span that must not be analysed
key: [participant_id, exclusion_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  exclusion_id:
    type: string
    meaning: Digest of what is excluded
  path:
    type: string
    nullable: true
    sensitive: path
    meaning: The excluded file or folder
  content_ids:
    type: strings
    nullable: true
    meaning: Digests of its pictures, so that a copy under another name stays out
  started_at:
    type: timestamp
    nullable: true
    meaning: Start of the excluded span
  ended_at:
    type: timestamp
    nullable: true
    meaning: End of the excluded span, inclusive
  written_span:
    type: string
    nullable: true
    meaning: The start and end in local time, if they were typed so. They are also excluded under any time zone that is set later
  photo_ids:
    type: strings
    nullable: true
    meaning: Photos in the span when it was entered
  anchors:
    type: string
    nullable: true
    meaning: Every picture that has ever been in the span, as JSON. They stay excluded whatever happens to their times
  source:
    type: string
    meaning: exclusions.csv, command, review, participant (in their own review) or shared (a run also found the picture in another participant's folder)
  coder:
    type: string
    nullable: true
    meaning: Who entered it in review; NULL if no name was given
  entered_at:
    type: timestamp
    meaning: When it was entered
