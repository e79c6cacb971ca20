"""Pictures for slides and notebooks: the same canvases as in the terminal, as images, SVG and HTML."""
