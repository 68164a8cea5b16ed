"""The web server that shows the terminal app in the browsers of a workshop or a study."""
