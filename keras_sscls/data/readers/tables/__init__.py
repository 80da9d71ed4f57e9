"""From a table's rows to documents, whichever format held them: its header, columns and ids."""
