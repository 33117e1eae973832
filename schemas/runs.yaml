grain: run of the nightly job
key: [run_id]
columns:
  participant_id:
    type: string
    nullable: true
    meaning: "Always NULL: a run covers the whole cohort"
  run_id:
    type: string
    meaning: The run, which is also the userMetadata of its commits
  started_at:
    type: timestamp
    meaning: When it began
  ended_at:
    type: timestamp
    nullable: true
    meaning: When it ended; NULL when it was killed
  outcome:
    type: string
    meaning: succeeded, unchanged, failed or killed
  reason:
    type: string
    nullable: true
    sensitive: path
    meaning: Why it failed
  participants:
    type: int
    nullable: true
    meaning: Participants whose rows it changed
  days:
    type: int
    nullable: true
    meaning: Participant-days that it recomputed
  photos:
    type: int
    nullable: true
    meaning: Photos that it opened and measured
  failed_files:
    type: int
    nullable: true
    meaning: New files that it could not read
  step_units:
    type: map
    nullable: true
    meaning: The number of days or participants that each step recomputed
  step_seconds:
    type: map
    nullable: true
    unit: seconds
    meaning: Time taken, by step
  versions:
    type: map
    nullable: true
    meaning: Versions of egolake and of the models
  table_versions:
    type: map
    nullable: true
    meaning: Each table's version when it ended, for VERSION AS OF
  settings:
    type: string
    nullable: true
    sensitive: path
    meaning: All of its settings, as JSON
