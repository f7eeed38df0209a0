"""Puts the dashboard and the models inside the wheel's package."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Streamlit puts the entry script's folder on sys.path, so the dashboard gets a folder of its own:
# beside `text` and `cli` it would make those importable as top-level modules.
CARRIED = {
    "app.py": "reviewcore/dashboard/app.py",
    "pages": "reviewcore/dashboard/pages",
    # The one file and not its folder, which may hold secrets.toml.
    ".streamlit/config.toml": "reviewcore/dashboard/.streamlit/config.toml",
    "models": "reviewcore/models",
}


class CarryDashboard(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout. Copies would go stale.
        if version != "editable":
            build_data["force_include"].update(CARRIED)
