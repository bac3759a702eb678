"""What every demo is made of: controls, scenes, editable points and the widget."""
