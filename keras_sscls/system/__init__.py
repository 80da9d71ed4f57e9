"""What a process asks of the machine: its terminal, its files and its signals."""
