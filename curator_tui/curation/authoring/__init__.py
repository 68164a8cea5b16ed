"""Make, import, check and inspect curation tasks."""
