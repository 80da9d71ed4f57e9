"""The papers' experiments: grids of trainings, their records, and the tables made from those."""
