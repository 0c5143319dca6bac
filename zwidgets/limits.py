"""The sizes past which input is refused before anything is allocated."""

MAX_ORDER = 500
MAX_PIXELS = 100_000_000
MAX_SIDE = 100_000  # pixels along one side of a picture, and the largest radius of a disc
MAX_UPLOAD_BYTES = 100_000_000
