"""Time every feature through every interface, beside the fastest peer, on equal threads.

Prints a Markdown table for each section. Needs the `bench` extra and PYMOO_FS_DATA.
"""

import argparse
import warnings

import speed_growth
import speed_interfaces
import speed_linear
import speed_predict
import speed_scoring
from threadpoolctl import threadpool_limits

SECTIONS = {
    section.__name__: section
    for module in (speed_scoring, speed_linear, speed_interfaces, speed_predict, speed_growth)
    for section in module.SECTIONS
}


def show(rows):
    for number, row in enumerate(rows):
        if not number:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        cells = (
            f"{v:.3g}"
            if isinstance(v, float) and v < 999
            else f"{v:,.0f}"
            if isinstance(v, float)
            else str(v)
            for v in row.values()
        )
        print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.only:
        print(f"\n## {name}: {SECTIONS[name].__doc__}\n")
        with threadpool_limits(args.threads):
            show(SECTIONS[name](args.threads))


if __name__ == "__main__":
    main()
