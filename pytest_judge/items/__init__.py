"""Items: texts whose right verdict a program knows."""
