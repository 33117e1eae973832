default: grid
thresholds:
  skill: 0.05
configurations:
  grid: &paper
    fusion: grid
    down_sample: 0.3
    grid:
      down_sample: [0, 0.3, 0.6]
    ranges:
      down_sample: [0, 0.6]
  average:
    <<: *paper
    fusion: average
  # The starter's two branches, which read only what the lake holds.
  starter:
    <<: *paper
    fusion: average
    opens_photos: false
