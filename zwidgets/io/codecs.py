"""What the start of a compressed stream says about loss."""

_J2K_START, _J2K_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"
_WAVELET = 13  # bytes from the coding style's marker; 0 there is the irreversible 9-7 filter


def is_irreversible_jpeg2000(data: bytes) -> bool:
    """A reversible stream may still have been cut short, which its header does not record."""
    if (start := data.find(_J2K_START)) < 0:
        return False
    at = start + 2
    while at + _WAVELET < len(data):
        if data.startswith(_J2K_STYLE, at):
            return data[at + _WAVELET] == 0
        at += 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return False


def webp_is_lossy(data: bytes) -> bool | None:
    """By the kind of its picture chunk; None for an animation, whose frames may differ."""
    at = 12
    while kind := data[at : at + 4]:
        if kind in (b"VP8 ", b"VP8L"):
            return kind == b"VP8 "
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        at += 8 + size + size % 2
    return None
