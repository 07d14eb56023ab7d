"""Training. All that needs torch, Stable-Baselines3 or Ray is here."""
