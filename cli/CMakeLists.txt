# The goldleaf command.
