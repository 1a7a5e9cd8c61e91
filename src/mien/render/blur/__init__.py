"""Hide the faces in photos and videos."""
