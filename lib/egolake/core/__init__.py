"""What every package needs, and no subject owns."""
