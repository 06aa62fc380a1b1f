"""The program `runsheet-torch`."""
