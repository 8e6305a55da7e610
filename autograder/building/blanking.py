"""The nbgrader step that makes blanks. A class's `nbgrader_config.py` names it, so it must not move."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions


class ClearAnswers(ClearSolutions):
    """Puts an answer cell's starter in its place. nbgrader's own step can only clear whole lines."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> tuple[NotebookNode, Any]:
        if "heldout" not in cell.metadata:
            return super().preprocess_cell(cell, resources, cell_index)
        cell.source = cell.metadata.pop("heldout")["starter"]
        return cell, resources
