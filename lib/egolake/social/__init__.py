"""Who was with the wearer, when and how."""
