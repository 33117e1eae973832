# Settings that an entry leaves out have the defaults in egolake/social/company/task.py.
default: adapted

# What a candidate must reach on the held-out participants. Company is the positive class.
thresholds: {f1: 0.5, balanced_accuracy: 0.65}

configurations:
  adapted: &adapted
    shrinkage: 1.0
    change_cost: 1.0
    learning_rate: 0.05
    anneal: true
    batch_size: 256
    epochs: 5
    min_steps: 400
    grid: {shrinkage: [0.1, 1.0, 10.0], change_cost: [0.5, 1.0, 2.0]}
    ranges: {shrinkage: [0.01, 100], change_cost: [0.25, 4]}

  starter:
    <<: *adapted
    from_starter: false
    min_steps: 1000
