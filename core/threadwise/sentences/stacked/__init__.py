"""The `stacked` method: word scores, then networks over their context, then a CRF."""
