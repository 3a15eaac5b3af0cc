"""Training on other machines. Nothing here knows Snakemake: `adapter` joins the two."""
