"""Testing a finished selection on a cohort of the user's."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pymoo_fs.messages import ParameterError, counted, first_of
from pymoo_fs.problems.inputs import as_column, as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds
from pymoo_fs.selection.assessment.findings import held_out_findings
from pymoo_fs.selection.assessment.held_out import HeldOut
from pymoo_fs.selection.assessment.result import Assessment
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.dependence.subjects import subject_codes
from pymoo_fs.selection.model import ColumnPicker
from pymoo_fs.selection.preparation import Prepared
from pymoo_fs.selection.selector import ParetoFeatureSelector


def as_cohort(validation: Any, prepared: Prepared) -> Rows:
    """The cohort's rows, checked before any search and coded as the training rows are."""
    if not (isinstance(validation, tuple | list) and len(validation) in (2, 3)):
        raise ParameterError("{validation} must be (X, y) or (X, y, groups)")
    X, y, groups = (*validation, None)[:3]
    X, known = as_table(X), prepared.rows
    offered = ~np.isin(np.arange(known.X.shape[1]), list(prepared.excluded))
    ColumnPicker(offered).fit(known.X).transform(X)  # refuses a cohort that lacks a candidate
    values = as_column(y, X, "validation")
    if known.target.classes is not None:
        codes = pd.Index(known.target.classes).get_indexer(values)
        if (codes < 0).any():
            unknown = first_of(list(map(repr, np.unique(values[codes < 0]).tolist())), 4)
            raise ParameterError("{validation} has the label(s) {}, which {y} lacks", unknown)
        values = codes
    elif values.dtype.kind not in "biuf":
        raise ParameterError("{validation} must have a numeric target, as {y} is a quantity")
    if groups is not None:
        groups = pd.factorize(as_column(groups, X, "validation"))[0]
    elif prepared.split.subject in (names := column_names(X).tolist()):
        groups = subject_codes(pd.DataFrame(X).iloc[:, names.index(prepared.split.subject)])
    values = values.astype(known.target.values.dtype)
    return Rows(X, replace(known.target, values=values, weights=None), groups)


def validate(
    fitted: ParetoFeatureSelector, prepared: Prepared, cohort: Rows, internal: Assessment
) -> Assessment:
    """The assessment of a selector that was fitted on all the `prepared` rows, on a cohort."""
    positions = np.arange(len(cohort))
    judge = HeldOut(
        cohort, Folds(len(cohort), [(None, positions)]), prepared.scoring, fitted.estimator_[-1]
    )
    how = f"The selection is tested on a validation cohort of {counted(len(cohort), 'row')}."
    blank: dict[str, Any] = dict.fromkeys(("auc", "auc_interval", "brier", "brier_interval"))
    found = blank | held_out_findings(judge, [fitted], [prepared], positions)
    return replace(
        internal, **found, split=Split("validation", how, is_given=True), internal=internal
    )
