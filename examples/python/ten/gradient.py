"""Differentiates a polynomial."""

from torch import linspace

points = linspace(-1, 1, 5, device="cuda", requires_grad=True)
(points**3 + 2 * points).sum().backward()
print(points.grad)
