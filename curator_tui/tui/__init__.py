"""Screens and widgets. The only package that imports Textual."""
