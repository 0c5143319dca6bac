"""Copy chosen rows of `results.md` into the README and `docs/performance.md`."""

import re
import sys
import textwrap
from pathlib import Path

from benchmarks import results

ROOT = Path(__file__).parents[1]
GENERATED = re.compile(
    r"(<!-- written by python -m benchmarks.publish -->\n).*?(<!-- end -->)", re.S
)
NOT_MEASURED = "not measured"

# The label in the manual, then the row: its suite, its "Work", and how its "Beside" starts.
# fmt: off
HEADLINES = [
    ("Zernike moments, 512 × 512, order 100",
     "moments", "512 x 512, order 100, area", "cp-measure"),
    ("Zernike moments, 256 × 256, order 20",
     "moments", "256 x 256, order 20, area", "stored prysm basis"),
    ("Zernike moments, a stack of 1,000 pictures of 64 × 64, order 20",
     "moments", "1000 x 64 x 64, order 20, area", "stored prysm basis"),
    ("Legendre moments, 1201 × 1999, order 45",
     "moments", "Legendre, 1201 x 1999, order 45", "two stored NumPy products"),
    ("Penalised fit, 100 × 100, order 100",
     "fit", "100 x 100, order 100, Graded(1e-5)", "dense normal equations"),
    ("3-D Zernike moments, 128³, order 20",
     "volumes", "zernike_moments_3d, 128³, order 20, default", "ZMPY3D"),
    ("Shape features of 300 leaves",
     "shapes", "Masks to aligned features, 300 leaves", "pyefd"),
    ("From the slider to the pixels, 256 × 256",
     "browser", "Order slider", "interact and pyplot"),
]
OTHERS = [
    ("Pseudo-Zernike moments, 256 × 256, order 50",
     "families", "pseudo_zernike_moments, 256 x 256, order 50", "NumPy recurrence"),
    ("`complex_moments`, 32 × 32, order 3",
     "families", "complex_moments, 32 x 32, order 3", "NumPy powers"),
    ("`select_order`, Legendre, 256 × 256, to order 100",
     "order", "select_order, legendre, 256 x 256, to order 100", "one transform"),
    ("`symmetry_axis`, 64 × 64",
     "symmetry", "`symmetry_axis`, defaults, 64 x 64", "polar registration"),
    ("`symmetry_axis`, 1024 × 1024",
     "symmetry", "`symmetry_axis`, defaults, 1024 x 1024", "polar registration"),
    ("`symmetry_axis`, a torn object, 64 × 64",
     "symmetry", "`symmetry_axis`, a torn object, 64 x 64", "polar registration"),
    ("`symmetry_axis`, uneven light, 64 × 64",
     "symmetry", "`symmetry_axis`, uneven light, 64 x 64", "polar registration"),
    ("`symmetry_axis`, a photograph, 64 × 64",
     "symmetry", "`symmetry_axis`, a photograph, 64 x 64", "polar registration"),
    ("`symmetry_axis`, a photograph, 1024 × 1024",
     "symmetry", "`symmetry_axis`, a photograph, 1024 x 1024", "polar registration"),
    ("`symmetry_axis`, 64 × 64",
     "symmetry", "`symmetry_axis`, defaults, 64 x 64", "warpPolar"),
    ("`symmetry_axis` with a given disc, 64 × 64",
     "symmetry", "`symmetry_axis`, centred disc, 64 x 64", "warpPolar"),
    ("`match`, 64 × 64",
     "symmetry", "`match`, 64 x 64", "warpPolar"),
    ("`match` with given discs, 1024 × 1024",
     "symmetry", "`match`, centred discs, 1024 x 1024", "warpPolar"),
    ("`match`, 64 × 64",
     "symmetry", "`match`, 64 x 64", "polar registration, both hands"),
    ("`match`, a photograph, 64 × 64",
     "symmetry", "`match`, a photograph, 64 x 64", "polar registration, both hands"),
    ("`Disc.around`, 64 × 64",
     "symmetry", "`Disc.around`, 64 x 64", "Otsu and regionprops"),
    ("`find_axes`, 128 × 96",
     "photographs", "find_axes, 128 x 96 colour, mean of five", "SIFT voting"),
    ("`find_axes`, 500 × 400",
     "photographs", "find_axes, 500 x 400 colour, mean of five", "SIFT voting"),
    ("`find_axes`, 500 × 400",
     "photographs", "find_axes, 500 x 400 colour, mean of five", "SIFT on a reduced copy"),
    ("`segment_objects`, 12 megapixels of leaves",
     "segmenter", "`segment_objects`, 12 megapixels of leaves",
     "Otsu and regionprops on `rgb2gray`"),
    ("`segment_objects`, 12 megapixels of seeds",
     "segmenter", "`segment_objects`, 12 megapixels of seeds",
     "Otsu and regionprops on green bytes"),
    ("`measure_regions`, 1,024 cells of 30 pixels",
     "batch", "measure_regions, 1,024 cells of 30 pixels", "scikit-image"),
    ("`measure_regions`, 9 cells of 330 pixels",
     "batch", "measure_regions, 9 cells of 330 pixels", "scikit-image"),
    ("`read_table`, 1,024 rows",
     "batch", "read_table, 1,024 rows", "pandas, unchecked"),
    ("`cellprofiler_zernike`, 1,000 cells of 30 pixels",
     "interop", "cellprofiler_zernike, 1,000 cells of 30 pixels", "cp-measure"),
    ("`read_image`, 1411 × 1411 16-bit TIFF",
     "files", "read_image, 1411 x 1411 16-bit TIFF", "scikit-image"),
    ("`theory.add_gaussian_noise`, 512 × 512",
     "order", "add_gaussian_noise, 512 x 512", "NumPy"),
    ("First reconstruction after an install",
     "startup", "First reconstruction, empty cache", "cp-measure"),
]
# fmt: on


def table(chosen, sections):
    lines = ["| Work | zwidgets | Beside | Ratio |", "|---|---|---|---|"]
    for label, suite, work, peer in chosen:
        rows = results.rows(sections.get(suite, ""))
        found = [row[1:4] for row in rows if row[0] == work and row[2].startswith(peer)]
        ours, beside, ratio = found[0] if found else ("", peer, NOT_MEASURED)
        ratio = re.sub(r"(?<=\d)x", "×", ratio)
        lines.append(f"| {label} | {ours} | {beside} | {ratio} |")
    return "\n".join(lines)


def machines(sections):
    """Where the suites ran. They are named only if they ran in different places."""
    suites = {}
    for name, section in sections.items():
        suites.setdefault(re.search(f"^{results.MACHINE}.*", section, re.M)[0], []).append(name)
    return "\n\n".join(
        textwrap.fill(
            f"{machine} Suites: {', '.join(names)}." if len(suites) > 1 else machine,
            100,
            break_on_hyphens=False,
        )
        for machine, names in suites.items()
    )


def pages():
    """{path: the page's text, with the figures of `results.md`}"""
    sections = results.read_sections()
    blocks = {
        ROOT / "README.md": table(HEADLINES, sections),
        ROOT
        / "docs/performance.md": f"{table(HEADLINES + OTHERS, sections)}\n\n{machines(sections)}",
    }
    texts = {}
    for path, block in blocks.items():
        before, start, end, after = GENERATED.split(path.read_text("utf-8"))
        texts[path] = f"{before}{start}\n{block}\n\n{end}{after}"
    return texts


def main():
    """Refresh the pages. The status is 1 if `results.md` lacks one of their rows."""
    missing = set()
    for path, text in pages().items():
        path.write_text(text, "utf-8")
        missing |= {line for line in text.splitlines() if line.endswith(f"| {NOT_MEASURED} |")}
    for line in sorted(missing):
        print(f"Not in results.md: {line}")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
