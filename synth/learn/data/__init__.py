"""From a file of examples to ports, rows of bits, and the features that the learners see."""
