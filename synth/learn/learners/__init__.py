"""From a lesson to its models. `models.py` races the others."""
