"""Finding photos by their stored embeddings."""
