"""The one look: colours, icons and the style sheet."""

from functools import cache
from string import Template

import qtawesome
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from studio.runtime.assets import resource_path

CANVAS = "#111318"
PANEL = "#1a1d24"
RAISED = "#262a34"
BORDER = "#323846"
TEXT = "#e3e7ef"
MUTED = "#949db0"
FAINT = "#586073"
ACCENT = "#5b9dff"
SELECTED = "#27405f"
GOOD = "#5fd38d"
WARNING = "#ffb547"
BAD = "#ff6b6b"
AXIS_COLOURS = BAD, GOOD, ACCENT


def apply_theme(application: QApplication) -> None:
    role, palette = QPalette.ColorRole, QPalette(QColor(RAISED), QColor(PANEL))
    for colour, roles in {
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText),
        CANVAS: (role.Base,),
        SELECTED: (role.Highlight,),
        ACCENT: (role.Accent, role.Link),
        FAINT: (role.PlaceholderText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))
    application.setStyle("Fusion")
    application.setPalette(palette)
    colours = {name: value for name, value in globals().items() if name.isupper()}
    application.setStyleSheet(Template(resource_path("theme.qss").read_text(encoding="utf-8")).substitute(colours))
    application.setWindowIcon(icon("cube-scan", ACCENT))


@cache
def icon(name: str, colour: str = TEXT) -> QIcon:
    """One of the Material Design icons."""
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=FAINT)


@cache
def badge(name: str, colour: str) -> QIcon:
    """An icon drawn once, for lists that would otherwise draw it for every row."""
    pixmap, drawn = icon(name, colour).pixmap(48, 48), QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        drawn.addPixmap(pixmap, mode)
    return drawn
