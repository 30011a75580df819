"""Testing a finished selection on a cohort of the user's."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.kinds import Table
from pymoo_fs.messages import ParameterError, counted, first_of
from pymoo_fs.problems.inputs import as_column, as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds
from pymoo_fs.selection.assessment.findings import Fitted, held_out_findings
from pymoo_fs.selection.assessment.held_out import HeldOut
from pymoo_fs.selection.assessment.result import Assessment
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.dependence.clues import subject_clues
from pymoo_fs.selection.dependence.copies import find_copies
from pymoo_fs.selection.dependence.subjects import subject_codes
from pymoo_fs.selection.model import ColumnPicker
from pymoo_fs.selection.preparation import Prepared
from pymoo_fs.selection.selector import ParetoFeatureSelector

_FEW_COPIES = 0.01  # of a cohort, which cannot move its error by more


class Cohort(NamedTuple):
    """The rows to test on, and in words what they share with the training rows, if anything."""

    rows: Rows
    overlap: str | None


def as_cohort(validation: Any, prepared: Prepared) -> Cohort:
    """The cohort's rows, checked before any search and coded as the training rows are."""
    if not (isinstance(validation, tuple | list) and len(validation) in (2, 3)):
        raise ParameterError("{validation} must be (X, y) or (X, y, groups)")
    (X, y), groups = validation[:2], validation[2] if len(validation) == 3 else None
    X, known = as_table(X), prepared.rows
    offered = ~np.isin(np.arange(known.X.shape[1]), list(prepared.excluded))
    picker = ColumnPicker(offered).fit(known.X)
    candidates = picker.transform(X)  # refuses a cohort that lacks one
    values = as_column(y, X, "validation")
    if known.target.classes is not None:
        codes = pd.Index(known.target.classes).get_indexer(values)
        if (codes < 0).any():
            unknown = first_of(list(map(repr, np.unique(values[codes < 0]).tolist())), 4)
            raise ParameterError("{validation} has the label(s) {}, which {y} lacks", unknown)
        values = codes
    elif values.dtype.kind not in "biuf":
        raise ParameterError("{validation} must have a numeric target, as {y} is a quantity")
    subjects = None
    if groups is not None:
        subjects = pd.Series(as_column(groups, X, "validation"))
    elif isinstance(X, pd.DataFrame):
        name, names = prepared.split.subject, column_names(X).tolist()
        subjects = {clue.name: clue.values for clue in subject_clues(X)}.get(name or "")
        subjects = X.iloc[:, names.index(name)] if name in names else subjects
    target = replace(known.target, values=values.astype(known.target.values.dtype), weights=None)
    rows = Rows(X, target, None if subjects is None else subject_codes(subjects))
    if rows.units.max() < 1:
        raise ParameterError("{validation} has only one row or subject, which tells nothing")
    shared = _shared_subjects(prepared.subjects, subjects)
    return Cohort(rows, shared or _shared_rows(picker.transform(known.X), candidates))


def _shared_subjects(known: pd.Series | None, new: pd.Series | None) -> str | None:
    if known is None or new is None:
        return None
    old, names = ({str(v).removesuffix(".0") for v in s.dropna().unique()} for s in (known, new))
    count = len(old & names)
    return f"{count:,} of its {len(names):,} subjects are in the training rows" if count else None


def _shared_rows(known: Table, new: Table) -> str | None:
    if sparse.issparse(known):
        both = sparse.vstack([known, sparse.csr_array(new)], format="csr")
    else:
        parts = (pd.DataFrame(X).set_axis(range(X.shape[1]), axis=1) for X in (known, new))
        both = pd.concat(parts, ignore_index=True)
    if (codes := find_copies(both)) is None:
        return None
    is_copy = np.isin(codes[known.shape[0] :], codes[: known.shape[0]])
    text = f"{is_copy.sum():,} of its {len(is_copy):,} rows are copies of training rows"
    return text if is_copy.mean() > _FEW_COPIES else None


def validate(
    fitted: ParetoFeatureSelector, prepared: Prepared, cohort: Cohort, internal: Assessment
) -> Assessment:
    """The assessment of a selector that was fitted on all the `prepared` rows, on a cohort."""
    rows, positions = cohort.rows, np.arange(len(cohort.rows))
    judge = HeldOut(
        rows, Folds(len(rows), [(None, positions)]), prepared.scoring, fitted.estimator_[-1]
    )
    how = f"The selection is tested on a validation cohort of {counted(len(rows), 'row')}."
    blank: dict[str, Any] = dict.fromkeys(("auc", "auc_interval", "brier", "brier_interval"))
    found = blank | held_out_findings(
        judge, [Fitted.of(fitted, prepared)], prepared.split, positions
    )
    return replace(
        internal,
        **found,
        split=Split("validation", how, is_given=True),
        overlap=cohort.overlap,
        internal=internal,
    )
