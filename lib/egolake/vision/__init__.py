"""What is measured in a photo: decoding, faces, scene features and image-text embeddings."""
