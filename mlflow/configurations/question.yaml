# For every question: the built-in ones and the study's own.
default: head

# What a candidate must reach in cross-validation. It is low, since teaching asks about the hardest photos.
thresholds: {kappa: 0.3}

configurations:
  head:
    grid: {penalty: [0.01, 0.05, 0.25]}
    ranges: {penalty: [0.005, 1.0]}
