# Settings that an entry leaves out have the defaults in egolake/social/category/task.py.
default: compact

# What a candidate must reach on the held-out participants. Formal is the positive class.
thresholds: {f1: 0.5, auc: 0.75, balanced_accuracy: 0.65}

configurations:
  # For any scene model: no quantisation, which leaves little of features that are not sparse.
  compact: &compact
    most_components: 64
    context_weight: 1.0
    readout: mean
    blocks: 8
    dropout: 0.2
    weight_decay: 0.1
    balance_classes: true
    learning_rate: 0.01
    anneal: true
    batch_size: 64
    epochs: 5
    min_steps: 200
    grid: {blocks: [4, 16], most_components: [32, 128]}
    ranges: {blocks: [4, 64], learning_rate: [0.001, 0.1], dropout: [0, 0.5]}

  starter: *compact

  # Aghaei et al., "Towards social pattern characterization in egocentric photo-streams", Table 2.
  # SIC1 is meant for a lake with `vision.scene_model: vgg16.tv_in1k`; SIC2 and SIC3 need that, and
  # `vision.scene_layer: convolutional`.
  SIC1: &SIC1
    quantisation: 15
    kept_variance: 0.95
    optimiser: sgd
    learning_rate: 0.001
    momentum: 0.8
    dropout: 0.0
    batch_size: 50
    epochs: 50
    blocks: 200
    noisy_copies: 1
    grid: {learning_rate: [0.001, 0.01], momentum: [0.8, 0.9], dropout: [0.0, 0.5], blocks: [150, 200]}
    ranges:
      learning_rate: [0.0001, 0.1]
      momentum: [0.1, 0.9]
      dropout: [0.0, 0.9]
      batch_size: [100, 1000]
      epochs: [10, 100]
      blocks: [10, 200]
  SIC2:
    <<: *SIC1
    fine_tune: vgg16.tv_in1k
    momentum: 0.9
    epochs: 20
    blocks: 150
  SIC3:
    <<: *SIC1
    fine_tune: vgg16.tv_in1k
    expressions: true
    learning_rate: 0.01
    dropout: 0.5
    batch_size: 100
