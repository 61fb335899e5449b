"""The views of the footage. What is found in it is drawn by layers."""
