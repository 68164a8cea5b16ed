"""Tasks for players who work outside the playground: in a plain folder, or under Harbor."""
