"""Work out who each face is, within what the user said."""
