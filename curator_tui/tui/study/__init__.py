"""The screens that lead a participant through a study."""
