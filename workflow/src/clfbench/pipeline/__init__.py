"""What the Snakemake rules need: the plan of a run, its workers, and the adapter to Snakemake."""
