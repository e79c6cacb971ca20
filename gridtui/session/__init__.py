"""The play screen without its widgets: modes, pace, frames and analysis. Nothing here imports Textual."""
