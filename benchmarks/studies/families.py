"""Accuracy of the families beside mpmath, scikit-image and their orthogonal twins.

python -m benchmarks.studies.families
"""

import mpmath
import numpy as np
from scipy.special import roots_legendre
from skimage import measure

import zwidgets as zw
from zwidgets.moments.families import FourierMellinMoments, PseudoZernikeMoments
from zwidgets.moments.transforms.polar import ZERNIKE

ORDER = 100
EXACT = {
    "Zernike, polar": (
        ZERNIKE,
        lambda q, r: r**q * mpmath.jacobi((ORDER - q) // 2, 0, q, 2 * r * r - 1),
    ),
    "Pseudo-Zernike": (
        PseudoZernikeMoments.basis,
        lambda q, r: r**q * mpmath.jacobi(ORDER - q, 0, 2 * q + 1, 2 * r - 1),
    ),
    "Fourier-Mellin": (
        FourierMellinMoments.basis,
        lambda q, r: mpmath.jacobi(ORDER, 0, 1, 2 * r - 1),
    ),
}


def radial_errors(basis, exact):
    """The largest departure from orthonormality, and from mpmath at the top order."""
    t, weights = roots_legendre(ORDER + 10)
    rho, gram, pointwise = (t + 1) / 2, 0, 0
    for q in range(ORDER + 1):
        p = np.array(basis.degrees(q, ORDER))
        rows = basis.polynomials(q, len(p), rho)
        scaled = rows * np.sqrt((p[:, None] + 1) * weights * rho)
        gram = max(gram, np.abs(scaled @ scaled.T - np.eye(len(p))).max())
        if q % 10 == 0:
            expected = np.array([float(exact(q, mpmath.mpf(r))) for r in rho])
            pointwise = max(pointwise, np.abs(rows[-1] - expected).max() / np.abs(expected).max())
    return gram, pointwise


def main():
    mpmath.mp.dps = 60
    print("| Family | Orthonormality | Beside mpmath, over the peak |\n|---|---|---|")
    for label, (basis, exact) in EXACT.items():
        print("| {} | {:.0e} | {:.0e} |".format(label, *radial_errors(basis, exact)))

    image = zw.samples.camera(128)
    ours = zw.geometric_moments(image, 20, method="midpoint", origin=(0, 0)).row_column_matrix
    error = np.abs(ours / measure.moments(image, 20) - 1)[np.tri(21, dtype=bool)[::-1]].max()
    print(f"\nGeometric moments beside scikit-image, to order 20: {error:.0e}")
    area, polar = (zw.zernike_moments(image, 20, method=m).values for m in ("area", "polar"))
    gap = np.linalg.norm(area - polar) / np.linalg.norm(area)
    print(f"Polar beside area Zernike moments, order 20: {gap:.0e} of their norm")

    print("\n| Order | Geometric: condition | Error | Complex: condition | Error |")
    print("|---|---|---|---|---|")
    twins = (zw.geometric_moments, zw.legendre_moments), (zw.complex_moments, zw.zernike_moments)
    for order in 10, 20, 30, 37:
        cells = []
        for powers, orthogonal in twins:
            moments = powers(image, order)
            error = np.abs(moments.reconstruct() - orthogonal(image, order).reconstruct()).max()
            cells.append(f"{moments.condition_number:.1e} | {error:.0e}")
        print(f"| {order} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
