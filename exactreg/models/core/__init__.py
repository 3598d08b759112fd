"""The statistics of a model. They know nothing of analyses or of particular estimators."""
