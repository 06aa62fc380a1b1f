// Only its soname matters: it stands in for a process that has loaded PyTorch.
