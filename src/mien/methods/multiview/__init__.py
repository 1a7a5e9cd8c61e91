"""Cluster samples that are described in several ways."""
