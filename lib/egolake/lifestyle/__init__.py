"""What the wearer was doing, and how healthy the day was."""
