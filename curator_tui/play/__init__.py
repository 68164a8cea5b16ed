"""An episode with its recorder and clock: the door that every front end uses."""
