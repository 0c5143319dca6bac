"""Read a folder of files that hold one picture, and the damaged ones in its bad/ subfolder.

    python -m benchmarks.studies.image_files FOLDER

FOLDER/manifest.json gives each file's `truth` (.npy), the `tolerance` on the relative RMS error
after a positive scale, and a `page` for stacks.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import zwidgets as zw


def main(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    passed = 0
    for name, entry in manifest.items():
        truth = np.load(folder / entry["truth"]).astype(float)
        picture = zw.read_image(folder / name, page=entry.get("page"))
        error = np.inf
        if picture.shape == truth.shape:
            scale = max(np.vdot(picture, truth) / np.vdot(picture, picture), 0)
            error = np.linalg.norm(scale * picture - truth) / np.linalg.norm(truth)
        passed += error <= entry["tolerance"]
        if error > entry["tolerance"]:
            print(f"{name}: error {error:.2g}, allowed {entry['tolerance']}")
    print(f"{passed} of {len(manifest)} files are within their tolerance")
    for path in sorted((folder / "bad").iterdir()):
        start = time.perf_counter()
        try:
            zw.read_image(path, name=path.name)
            outcome = f"{path.name} WAS NOT REFUSED"
        except ValueError as error:
            outcome = str(error)
        print(f"{1e3 * (time.perf_counter() - start):5.1f} ms  {outcome}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
