"""The screens that lead a participant through a study. `app.StudyApp` is the way in."""
