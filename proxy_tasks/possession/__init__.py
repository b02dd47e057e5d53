"""How long a possession lasts, and whether it is shared (Chinnappa, Murugan and Blanco 2020)."""
