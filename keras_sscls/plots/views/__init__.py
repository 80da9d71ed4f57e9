"""What a picture or a page shows, as plain records. `plots` and `pages` both draw from these."""
