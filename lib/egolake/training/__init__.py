"""What every trainable task shares: reading labels, fitting, scoring and promotion."""
