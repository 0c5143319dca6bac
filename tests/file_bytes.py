"""Arrays as the bytes of files that other libraries wrote."""

from io import BytesIO

import numpy as np
import tifffile


def tiff(array, **options):
    file = BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def npy(array):
    file = BytesIO()
    np.save(file, array)
    return file.getvalue()
