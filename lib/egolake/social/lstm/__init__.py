"""The papers' LSTM over windows, which detection and category share."""
