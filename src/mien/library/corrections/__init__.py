"""What the user says about faces and people."""
