"""Training in several processes, which MPI connects."""
