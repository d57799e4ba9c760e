"""What the analyses' charts share. A figure is Plotly's, in plain data."""

import html
from typing import Any

Figure = dict[str, Any]


def plain(text: str) -> str:
    """Plotly reads tags in any text, and names are the users' own."""
    return html.escape(text, quote=False)
