# Settings that an entry leaves out have the defaults in egolake/social/detection/task.py.
default: compact

# What a candidate must reach on the held-out participants.
thresholds: {f1: 0.6, auc: 0.75, balanced_accuracy: 0.6}

configurations:
  # For anything from a few hundred labelled windows up: nearly linear until the data allows more.
  compact:
    geometry: o_space
    readout: mean
    blocks: 8
    shortcut: true
    shrinkage: 30
    learning_rate: 0.1
    anneal: true
    batch_size: 128
    epochs: 6
    min_steps: 120
    grid: {geometry: [o_space, folded], shrinkage: [0, 30]}
    ranges: {blocks: [4, 64], learning_rate: [0.01, 0.2], shrinkage: [1, 100]}

  starter:
    features: [distance_cm, yaw, pitch, roll, expression]
    geometry: folded
    readout: mean
    blocks: 8
    learning_rate: 0.01
    anneal: true
    batch_size: 128
    epochs: 8

  # Aghaei et al., "Towards social pattern characterization in egocentric photo-streams", Table 2.
  # It does not say how many noisy copies it made.
  SID1: &SID1
    features: [distance_cm, yaw]
    optimiser: sgd
    learning_rate: 0.001
    momentum: 0.7
    dropout: 0.0
    batch_size: 20
    epochs: 50
    blocks: 30
    noisy_copies: 1
    grid: {learning_rate: [0.001, 0.01], momentum: [0.5, 0.8], dropout: [0.0, 0.5], blocks: [30, 100]}
    ranges:
      learning_rate: [0.0001, 0.1]
      momentum: [0.1, 0.9]
      dropout: [0.0, 0.9]
      batch_size: [100, 1000]
      epochs: [10, 100]
      blocks: [10, 200]
  SID2:
    <<: *SID1
    features: [distance_cm, yaw, pitch, roll]
    learning_rate: 0.01
    momentum: 0.8
    batch_size: 30
    blocks: 35
  SID3:
    <<: *SID1
    features: [distance_cm, yaw, expression]
    dropout: 0.5
    batch_size: 50
    epochs: 100
  SID4:
    <<: *SID1
    features: [distance_cm, yaw, pitch, roll, expression]
    momentum: 0.5
    epochs: 100
    blocks: 100

  # Aghaei et al., "With whom do I interact?", section III. It gives no number of epochs.
  earlier-SGD: &earlier
    forget_gate: false
    cells_per_block: 2
    blocks: 35
    gate_steepness: 3.5
    squashing: logistic
    resampled: 10000
    optimiser: sgd
    learning_rate: 0.01
    momentum: 0.8
    batch_size: 500
    epochs: 20
    patience: 3
    grid: {blocks: [10, 35], gate_steepness: [1.0, 3.5]}
    ranges: {blocks: [2, 200], learning_rate: [0.00001, 1], momentum: [0.01, 1], batch_size: [200, 1000]}
  earlier-LBFGS:
    <<: *earlier
    optimiser: lbfgs
    learning_rate: 1.0
    momentum: 0.0
    epochs: 4
    patience: 1
