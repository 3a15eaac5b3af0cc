# Snakemake finds this through the `profiles` link beside the Snakefile.
force-use-threads: true  # a job is a thread that hands its step to a warm worker
scheduler: greedy
scheduler-subsample: 100  # each round weighs every ready job, which is quadratic in a large study
# Outputs are named by a hash of their settings and written whole or not at all, so Snakemake need keep no records.
drop-metadata: true
rerun-triggers: [software-env]  # it insists on one, and this one never fires
ignore-incomplete: true
keep-incomplete: true
nolock: true  # clfbench holds its own lock, which no killed run leaves behind
# Without `source-cache`, nothing is written to the home folder.
shared-fs-usage: [persistence, input-output, software-deployment, sources, storage-local-copies]
