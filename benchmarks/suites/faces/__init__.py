"""The accuracy of finding, grouping and naming faces."""
