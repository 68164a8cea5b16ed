"""`task debug`: the playground for authors."""
