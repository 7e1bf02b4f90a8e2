"""Reports: rendering only. Every number comes from `analysis`."""
