"""What a study brings: its cards, its own files and its coders' labels."""
