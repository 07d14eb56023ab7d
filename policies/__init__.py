"""The shipped ONNX policies and their cards, one folder for each game."""
