"""Write patients.csv, a synthetic table. No row describes a real person or a real disease.

    python examples/make_patients.py

The diagnosis follows from glucose, bmi, crp and smoker, plus chance. The other measurements are
noise, although weight follows bmi and blood_pressure follows age.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 500


def patients() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    glucose, bmi, crp, age = rng.normal(size=(4, ROWS))
    smoker = rng.choice(["never", "former", "current"], ROWS, p=[0.5, 0.25, 0.25])
    risk = 1.3 * glucose + bmi + crp + 1.8 * (smoker == "current") + rng.normal(0, 0.4, ROWS)
    days = pd.to_timedelta(np.sort(rng.integers(0, 365, ROWS)), "D")
    table = pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in 1000 + rng.permutation(9000)[:ROWS]],
            "visit_date": pd.Timestamp("2024-01-01") + days,
            "age": (55 + 11 * age).round(),
            "smoker": smoker,
            "clinic": rng.choice(["north", "south", "east", "west"], ROWS),
            "bmi": (27 + 3.5 * bmi).round(1),
            "weight": (79 + 9 * bmi + rng.normal(0, 9, ROWS)).round(1),
            "blood_pressure": (128 + 7 * age + rng.normal(0, 12, ROWS)).round(),
            "heart_rate": rng.normal(72, 9, ROWS).round(),
            "glucose": (5.8 + 0.8 * glucose).round(1),
            "crp": np.exp(1 + 0.35 * crp).round(2),
            "cholesterol": rng.normal(5.1, 0.9, ROWS).round(1),
            "sodium": rng.normal(140, 2.5, ROWS).round(),
            "haemoglobin": rng.normal(14, 1.2, ROWS).round(1),
            "vitamin_d": rng.normal(62, 15, ROWS).round(),
            "diagnosis": np.where(risk > 0.9, "positive", "negative"),
        }
    )
    for column, share in {"crp": 0.03, "cholesterol": 0.06, "vitamin_d": 0.15}.items():
        table.loc[rng.random(ROWS) < share, column] = np.nan
    return table


if __name__ == "__main__":
    path = Path(__file__).with_name("patients.csv")
    patients().to_csv(path, index=False, float_format="%g", lineterminator="\n")
