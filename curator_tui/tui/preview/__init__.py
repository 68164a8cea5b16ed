"""The dataset preview: a run's input, its output, and what changed between them.

    preview = DatasetPreview()
    preview.key = layout.key             the field that pairs rows; None for a sequence diff
    preview.show_input(name, content)
    preview.show_output(name, content)   turns to the changes; None when there is no output
    preview.show_file(name, content)     any data file, the input and the output included
    preview.find(), preview.go_to_row()  focus it and ask

It posts `Looked` for whatever comes into sight, with the action that shows a model the same. It
posts `Viewed` and `Searched` only for what a person does, which is all that the basic commands
record. It draws no border, and all slow work is done in Textual workers.
"""

from curator_tui.tui.preview.widget import DatasetPreview

__all__ = ["DatasetPreview"]
