"""The only code that imports Snakemake. Each use of something that Snakemake does not document gives its reason.

`clfbench run` calls `run_workflow`. The Snakefile calls `open_session`, which under plain `snakemake` does the same
preparation.
"""

from clfbench.pipeline.adapter.running import on_end, on_start, open_session, run_workflow

# Undocumented: the resource that `--jobs` limits. On a cluster that limit is for packs, so all training jobs must reach
# the executor at once. On one machine, Snakemake does not set it.
UNCOUNTED = {"_nodes": 0}

__all__ = ["UNCOUNTED", "on_end", "on_start", "open_session", "run_workflow"]
