"""`open`: a user's own pipeline in the playground, with no known fix."""
