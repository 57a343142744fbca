from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._audit.design import DesignColumns, check_alpha, read_design
from samplesift._audit.stratum import check_samples
from samplesift._audit.table import decide
from samplesift._columns import Columns, Exclude
from samplesift._core.audit.classifier import deal_folds
from samplesift._core.audit.holdout import classify_held_out
from samplesift._core.audit.run import subject_blocks
from samplesift._core.scale import ScaleChoice
from samplesift._errors import SiftError
from samplesift._results import Results, prefix_for
from samplesift._study import load_study
from samplesift.tl._tool import tool

FEWEST_IN_GROUP = 3
TRAINING = {"all": "all samples", "undropped": "all but those to drop", "unflagged": "all but the flagged"}


@tool
def evaluate_audit(
    data: AnnData,
    groupby: Columns,
    *,
    batch: Columns = None,
    covariates: Columns = None,
    subject: str | None = None,
    sex: str | None = None,
    exclude: Exclude = None,
    alpha: float = 0.05,
    n_folds: int = 5,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Measure what leaving out the audit's flags does to classification, by nested cross-validation.

    In each fold the audit and the classifier see only the training samples, and every test sample counts against its
    given label, flagged or not. Accuracy on the kept samples alone flatters any method that removes hard samples.

    Parameters
    ----------
    data
        Samples by genes.
    groupby, batch, covariates, subject, sex, exclude, alpha
        As for `audit`. A subject's samples stay in one fold.
    n_folds
        The number of outer folds.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `nested`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes the group predicted for each sample, from each choice of training samples, to `obs["nested_all"]`,
    `obs["nested_undropped"]` and `obs["nested_unflagged"]`. `ss.get.audit_accuracy` has the accuracies.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(n_mislabeled=0)
    >>> ss.tl.evaluate_audit(adata, "condition")
    >>> ss.get.audit_accuracy(adata)["accuracy"].to_dict()
    {'all': 1.0, 'undropped': 1.0, 'unflagged': 1.0}
    """
    check_alpha(alpha)
    if not isinstance(n_folds, int | np.integer) or n_folds < 2:
        raise SiftError(f"n_folds must be a whole number, 2 or more, not {n_folds!r}.")
    prefix = prefix_for(key_added, "nested")
    study = load_study(data, groupby, layer=layer, scale=scale, exclude=exclude)
    study.require_groups(size=FEWEST_IN_GROUP)
    columns = DesignColumns(batch, covariates, subject, None, sex)
    columns.check(data.obs, groupby)
    design, _ = read_design(data.obs, study, columns)
    rows, codes = study.labelled, study.groups.codes
    # Folds follow each group's first sample, not its name.
    _, first, group = np.unique(codes[rows], return_index=True, return_inverse=True)
    folds = deal_folds(first[group], subject_blocks(design, rows)[rows], 0, n_folds)
    if len(rows) - np.bincount(folds).max() < 3:
        raise SiftError("Too few samples or subjects are left to train on once a fold is held out. Raise n_folds.")

    predicted, removed = np.full((len(TRAINING), data.n_obs), -1), np.zeros(len(TRAINING))
    for fold in range(folds.max() + 1):
        test = np.sort(rows[folds == fold])
        unseen = study.excluded | np.isin(np.arange(data.n_obs), test)
        training = replace(study, excluded=unseen, groups=study.groups.only(~unseen), notes=[], quiet=True)
        decisions = decide(check_samples(training, data.obs, data.var, columns, alpha)[0])
        masks = [
            np.zeros(data.n_obs, bool),
            np.asarray(decisions["action"] == "drop"),
            np.asarray(decisions["verdict"] != "ok"),
        ]
        train = rows[folds != fold]
        predicted[:, test] = classify_held_out(study.matrix, study.totals, design, train, masks, test)
        removed += [mask[train].sum() for mask in masks]

    right = (predicted == codes)[:, rows]
    params = {"groupby": groupby, **asdict(columns), "exclude": study.sample_names[study.excluded], "alpha": alpha}
    results = Results("evaluate_audit", prefix, study, params | {"n_folds": n_folds, "layer": layer, "scale": scale})
    for (name, text), groups in zip(TRAINING.items(), predicted, strict=True):
        results.obs[name] = pd.Categorical.from_codes(groups, study.groups.levels), f"Held-out group, trained on {text}"
    results.uns["accuracy"] = pd.DataFrame(
        {
            "training": list(TRAINING),
            "accuracy": right.mean(axis=1),
            "balanced_accuracy": np.mean([right[:, group == each].mean(axis=1) for each in range(len(first))], axis=0),
            "n_test": len(rows),
            "mean_left_out": removed / (folds.max() + 1),
        }
    )
    return results.write(data, copy=copy)
