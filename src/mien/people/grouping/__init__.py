"""Sort faces into people, with no number to guess.

Good faces are joined into clusters. A person is one cluster, or several that the user joined. Poor
faces come last and only ever join a cluster, so they cannot link two.
"""

from mien.people.grouping.records import Faces, Grouping
from mien.people.grouping.stages import group_faces

__all__ = ["Faces", "Grouping", "group_faces"]
