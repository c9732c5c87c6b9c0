"""What a model reads: tables, images and simulators, behind one protocol."""
