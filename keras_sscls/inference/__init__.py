"""Running a model over many sentences or documents, and scoring what it says."""
