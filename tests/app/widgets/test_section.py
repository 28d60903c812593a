from PySide6.QtWidgets import QApplication, QPushButton, QSplitter, QWidget

from reloclab_app.widgets.section import SidePanel


def test_a_side_panel_widens_with_what_it_holds(show):
    splitter = QSplitter()
    splitter.addWidget(panel := SidePanel(button := QPushButton("Short")))
    splitter.addWidget(QWidget())
    splitter.setSizes([100, 900])
    show(splitter, (1000, 300))
    button.setText("A much longer title than the panel had room for")
    for _ in range(3):
        QApplication.processEvents()
    assert panel.viewport().width() >= panel.widget().width()
