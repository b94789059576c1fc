"""What every model offers, the table of methods, and prediction in batches."""
