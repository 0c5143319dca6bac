"""One explorer to a file or folder."""
