"""Methods and baselines side by side: trials, their statistics, and files and plots of them."""
