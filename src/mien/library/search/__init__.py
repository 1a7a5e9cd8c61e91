"""List and find people, faces and files."""
