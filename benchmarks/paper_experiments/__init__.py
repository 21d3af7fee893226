"""The experiments behind docs/papers.md. Each returns the block of the page that has its name."""
