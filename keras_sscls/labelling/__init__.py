"""What a person should label next: rows with doubtful labels, and unlabelled rows."""
