"""Work with R's containers through rpy2. Every `tl` function also takes them as they are."""

from samplesift.r._convert import call_on_r_object, to_anndata, to_expression_set, to_summarized_experiment

__all__ = ["call_on_r_object", "to_anndata", "to_expression_set", "to_summarized_experiment"]
