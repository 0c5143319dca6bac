"""The loops of the chord, polar and Legendre transforms."""
