"""What a photo shows, by an image-text model."""
