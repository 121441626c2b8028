"""The smallest example that explains each class, and the page and overlay that present them."""
