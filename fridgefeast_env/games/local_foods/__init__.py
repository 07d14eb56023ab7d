"""Local Foods: feed yourself for a week on $120, as locally as you can."""
