"""The 21 x 21 experiment of Pawlak and Liao (1992), on a stand-in for its picture.

python -m benchmarks.studies.paper_1992
"""

import zwidgets as zw

ORDERS = [8, 10, 11, 15, 18, 20]


def main():
    print("| Pixel rule | " + " | ".join(f"N = {n}" for n in ORDERS) + " | Best N |")
    print("|---" * (len(ORDERS) + 2) + "|")
    for method in "area", "simpson", "midpoint":
        errors = zw.theory.expected_error(zw.samples.spot(), 2**0.5, method=method)
        cells = " | ".join(f"{error:.3f}" for error in errors[ORDERS])
        print(f"| {method} | {cells} | {errors.argmin()} |")


if __name__ == "__main__":
    main()
