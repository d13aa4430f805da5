"""What students are asked to hand in, and by when."""
