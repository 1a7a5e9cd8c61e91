"""Jobs on labelled folders: audit, adapt and evaluate."""
