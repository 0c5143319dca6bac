"""Finding the objects in a picture."""
